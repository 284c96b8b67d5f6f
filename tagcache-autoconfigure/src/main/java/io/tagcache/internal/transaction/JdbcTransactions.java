package io.tagcache.internal.transaction;

import com.github.benmanes.caffeine.cache.Caffeine;
import jakarta.transaction.Synchronization;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What the transactions of one manager do with a JDBC connection. It is loaded only if the application has Spring JDBC. */
final class JdbcTransactions {

    private static final Log logger = LogFactory.getLog(JdbcTransactions.class);
    private static final boolean HAS_JPA = ClassUtils.isPresent(
            "org.springframework.orm.jpa.EntityManagerHolder", JdbcTransactions.class.getClassLoader());
    private static final boolean HAS_HIBERNATE =
            HAS_JPA && ClassUtils.isPresent("org.hibernate.Transaction", JdbcTransactions.class.getClassLoader());
    private static final int MOST_POOLS = 10_000;

    private final ResourceTransactionManager manager;

    /** A routing data source has several pools, which are told apart by their URL and by whether they serve read-only work. */
    private final Map<List<Object>, Boolean> poolReadsUncommitted = Caffeine.newBuilder()
            .maximumSize(MOST_POOLS)
            .executor(Runnable::run)
            .<List<Object>, Boolean>build()
            .asMap();

    JdbcTransactions(ResourceTransactionManager manager) {
        this.manager = manager;
    }

    /** Returns whether the thread has a connection or an entity manager already, which a transaction would use and leave open. */
    boolean isResourceBound() {
        return TransactionSynchronizationManager.hasResource(manager.getResourceFactory());
    }

    /** Returns whether the pool's own level is READ UNCOMMITTED, or cannot be learned. Asking may be a query, so each pool is asked once. */
    boolean readsUncommitted(TransactionExecution execution) {
        JdbcTransactionObjectSupport transaction = withConnection(execution);
        if (transaction == null) {
            return false;
        }
        try {
            Connection connection = transaction.getConnectionHolder().getConnection();
            List<Object> pool = List.of(String.valueOf(connection.getMetaData().getURL()), execution.isReadOnly());
            Boolean dirty = poolReadsUncommitted.get(pool);
            if (dirty == null) {
                dirty = connection.getTransactionIsolation() == Connection.TRANSACTION_READ_UNCOMMITTED;
                if (poolReadsUncommitted.putIfAbsent(pool, dirty) == null && dirty) {
                    logger.warn(
                            "A pool's connections have the isolation level READ UNCOMMITTED, so what their transactions read is not cached (logged once). Give the pool READ COMMITTED or a stricter level.");
                }
            }
            return dirty;
        } catch (SQLException | RuntimeException e) {
            logger.debug("A transaction's isolation level is not known, so what it read is not cached", e);
            return true;
        }
    }

    /** Runs a wait that must come before the commit as late as it can: under Hibernate after the flush, which it then overlaps. */
    void waitBeforeCommit(Runnable wait) {
        if (HAS_HIBERNATE
                && TransactionSynchronizationManager.getResource(manager.getResourceFactory())
                        instanceof EntityManagerHolder holder
                && holder.getEntityManager().getTransaction() instanceof org.hibernate.Transaction hibernates) {
            AfterFlush.run(wait, hibernates);
        } else {
            wait.run();
        }
    }

    /**
     * Runs a long wait of a committed transaction once its connection is back in the pool, and before its commit returns.
     * Spring tells no listener of that moment. Where it cannot be reached either, the wait runs now.
     */
    void waitWithoutConnection(TransactionExecution execution, Runnable wait) {
        JdbcTransactionObjectSupport transaction = withConnection(execution);
        if (transaction != null && manager instanceof DataSourceTransactionManager) {
            ConnectionHolder holder = transaction.getConnectionHolder();
            // Clearing the holder is the last thing that this manager does, after it has reset and released the
            // connection.
            transaction.setConnectionHolder(new ConnectionHolder(holder.getConnection()) {
                @Override
                public void clear() {
                    holder.clear();
                    wait.run();
                }
            });
        } else if (transaction != null && closeEntityManager()) {
            // Listeners for the eviction run in the wait, and must not find what has been closed.
            ConnectionHolder connection = transaction.getConnectionHolder();
            Object entities = TransactionSynchronizationManager.getResource(manager.getResourceFactory());
            Map<Object, Object> closed = new HashMap<>(TransactionSynchronizationManager.getResourceMap());
            closed.values().retainAll(Arrays.asList(connection, entities));
            closed.keySet().forEach(TransactionSynchronizationManager::unbindResource);
            try {
                wait.run();
            } finally {
                closed.forEach(TransactionSynchronizationManager::bindResource);
            }
        } else {
            wait.run();
        }
    }

    /** Closes the entity manager before Spring does, unless Spring has yet to undo a setting of its connection. */
    private boolean closeEntityManager() {
        if (HAS_JPA
                && TransactionSynchronizationManager.getCurrentTransactionIsolationLevel() == null
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()
                && TransactionSynchronizationManager.getResource(manager.getResourceFactory())
                        instanceof EntityManagerHolder holder) {
            EntityManagerFactoryUtils.closeEntityManager(holder.getEntityManager());
            return true;
        }
        return false;
    }

    private static @Nullable JdbcTransactionObjectSupport withConnection(TransactionExecution execution) {
        return execution instanceof DefaultTransactionStatus status
                        && status.hasTransaction()
                        && status.getTransaction() instanceof JdbcTransactionObjectSupport transaction
                        && transaction.hasConnectionHolder()
                ? transaction
                : null;
    }

    /** It is a class of its own, since Hibernate is optional. */
    private record AfterFlush(Runnable action) implements Synchronization {

        static void run(Runnable action, org.hibernate.Transaction transaction) {
            transaction.registerSynchronization(new AfterFlush(action));
        }

        @Override
        public void beforeCompletion() {
            action.run();
        }

        @Override
        public void afterCompletion(int status) {}
    }
}
