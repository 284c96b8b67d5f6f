package io.tagcache.jdbc.internal.session;

import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.jta.JtaTransactionManager;

/**
 * JTA's transactions, whether Spring or the application begins them. A provider may offer only one of the two interfaces.
 * The registry is preferred, since it still takes a listener while Hibernate flushes before the commit.
 */
public record JtaTransactions(
        @Nullable TransactionSynchronizationRegistry registry,
        @Nullable TransactionManager manager) implements GlobalTransactions {

    /** Returns the transactions of a bean, if it is a manager of JTA's that can be asked about them. */
    public static @Nullable GlobalTransactions of(Object bean) {
        if (bean instanceof JtaTransactionManager spring
                && (spring.getTransactionSynchronizationRegistry() != null || spring.getTransactionManager() != null)) {
            return new JtaTransactions(spring.getTransactionSynchronizationRegistry(), spring.getTransactionManager());
        }
        return null;
    }

    @Override
    public @Nullable Object current() {
        try {
            int status = registry != null
                    ? registry.getTransactionStatus()
                    : manager != null ? manager.getStatus() : Status.STATUS_NO_TRANSACTION;
            if (status != Status.STATUS_ACTIVE
                    && status != Status.STATUS_MARKED_ROLLBACK
                    && status != Status.STATUS_PREPARING) {
                return null;
            }
            return registry != null ? registry.getTransactionKey() : manager != null ? manager.getTransaction() : null;
        } catch (SystemException | IllegalStateException e) {
            // No listener is taken for this key either, so the connection is treated as in an unknown transaction.
            return e;
        }
    }

    @Override
    public boolean listen(Listener listener) {
        Synchronization synchronization = new Synchronization() {
            @Override
            public void beforeCompletion() {
                listener.beforeCommit();
            }

            @Override
            public void afterCompletion(int status) {
                listener.ended(status == Status.STATUS_ROLLEDBACK, status == Status.STATUS_COMMITTED);
            }
        };
        try {
            if (registry != null) {
                registry.registerInterposedSynchronization(synchronization);
            } else if (manager != null) {
                manager.getTransaction().registerSynchronization(synchronization);
            }
            return true;
        } catch (RollbackException | SystemException | IllegalStateException tooLate) {
            return false;
        }
    }
}
