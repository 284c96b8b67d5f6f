package io.tagcache.internal.transaction;

import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.transaction.Transaction.Outcome;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Gives each of Spring's thread-bound transactions a {@link Transaction}, and completes the two together. A listener
 * tells when one begins, and a synchronization when it is suspended and when it ends.
 */
@SuppressWarnings({"ThreadLocalUsage", "ReferenceEquality"}) // The locals hold null between transactions.
public final class BlockingTransactions {

    private static final boolean HAS_JDBC = ClassUtils.isPresent(
            "org.springframework.jdbc.datasource.ConnectionHolder", BlockingTransactions.class.getClassLoader());

    /** Callbacks in these packages only release resources, and so need not follow the evictions. */
    private static final List<String> RESOURCE_CALLBACKS = List.of(
            "io.tagcache.internal.",
            "io.tagcache.jdbc.internal.",
            "org.springframework.jdbc.",
            "org.springframework.orm.",
            "org.mybatis.spring.");

    private volatile HeldData held = HeldData.NONE;

    private final TransactionHost host;
    private final ThreadLocal<@Nullable Binding> bindings = new ThreadLocal<>();
    private final ThreadLocal<@Nullable Beginning> beginning = new ThreadLocal<>();

    public BlockingTransactions(TransactionHost host) {
        this.host = host;
    }

    /** Says where to learn what data the calling thread already holds. */
    public void consult(HeldData data) {
        held = held.and(data);
    }

    public HeldData held() {
        return held;
    }

    /** Returns the thread's transaction if it has one already. One that has none has done nothing to the cache. */
    public @Nullable Transaction known() {
        Binding binding = innermost();
        if (binding == null) {
            return null;
        } else if (!binding.suspended && binding.endedAt == null) {
            return binding.transaction;
        }
        // Of two managers' transactions, one has been suspended or has ended, and the other goes on.
        return binding.enclosed ? binding.transaction.beside() : null;
    }

    public @Nullable Transaction current() {
        Binding binding = innermost();
        if ((binding == null || binding.suspended || !binding.registered) && canJoin()) {
            // Its start was not heard, so its age is unknown: it evicts after its commit, and shares nothing.
            bind(null, null, Beginning.UNHEARD);
        }
        return known();
    }

    /** Returns the age of data that the thread holds outside any transaction, or null if it holds none. */
    public @Nullable Stamp snapshot() {
        Binding binding = innermost();
        // The callbacks of an ended transaction still use its connection, which begins another snapshot unasked.
        Stamp endedAt = binding == null ? null : binding.endedAt;
        return endedAt == null ? held.age() : orHeld(endedAt);
    }

    private Stamp orHeld(Stamp stamp) {
        Stamp age = held.age();
        return age == null ? stamp : stamp.min(age);
    }

    /** Returns a listener for one transaction manager. */
    public TransactionExecutionListener listener(TransactionManager manager) {
        return new Listener(manager);
    }

    private @Nullable Binding innermost() {
        Binding binding = bindings.get();
        while (binding != null && binding.isGone()) {
            binding = binding.outer;
            bindings.set(binding);
        }
        return binding;
    }

    private static boolean canJoin() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    private void bind(@Nullable Listener manager, @Nullable TransactionExecution execution, Beginning how) {
        Binding binding = new Binding(innermost(), manager, execution, how.start);
        binding.ownsResource = how.ownsResource;
        bindings.set(binding);
        if (canJoin()) {
            TransactionSynchronizationManager.registerSynchronization(binding);
            binding.registered = true;
            binding.transaction.isolatedAt(TransactionSynchronizationManager.getCurrentTransactionIsolationLevel());
        } else {
            // Its manager has synchronization turned off, so a suspension would go unnoticed.
            binding.transaction.resumed();
        }
    }

    private static boolean onlyReleaseResources(Collection<?> callbacks) {
        return callbacks.stream()
                .allMatch(callback ->
                        RESOURCE_CALLBACKS.stream().anyMatch(callback.getClass().getName()::startsWith));
    }

    /** The stamp of a transaction, and whether its connection goes back to the pool when it ends. */
    private record Beginning(Stamp start, boolean ownsResource) {
        static final Beginning UNHEARD = new Beginning(Stamp.NONE, false);
    }

    private final class Listener implements TransactionExecutionListener {

        private final TransactionManager manager;
        private final @Nullable JdbcTransactions jdbc;

        Listener(TransactionManager manager) {
            this.manager = manager;
            this.jdbc = HAS_JDBC && manager instanceof ResourceTransactionManager resources
                    ? new JdbcTransactions(resources)
                    : null;
        }

        boolean isFollowedByCallbacks() {
            return !(manager instanceof ConfigurableTransactionManager configured
                    && onlyReleaseResources(configured.getTransactionExecutionListeners())
                    && onlyReleaseResources(TransactionSynchronizationManager.getSynchronizations()));
        }

        @Override
        public void beforeBegin(TransactionExecution execution) {
            beginning.set(new Beginning(orHeld(host.position()), jdbc != null && !jdbc.isResourceBound()));
        }

        @Override
        public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
            Beginning how = beginning.get();
            beginning.set(null);
            if (failure == null && execution.isNewTransaction() && !execution.isNested()) {
                bind(this, execution, how == null ? Beginning.UNHEARD : how);
            }
        }

        @Override
        public void beforeCommit(TransactionExecution execution) {
            Binding binding = innermost();
            if (binding != null && binding.execution == execution && !execution.isRollbackOnly()) {
                if (jdbc != null
                        && binding.transaction.mayShareReads()
                        && TransactionSynchronizationManager.getCurrentTransactionIsolationLevel() == null
                        && jdbc.readsUncommitted(execution)) {
                    binding.transaction.isolatedAt(TransactionDefinition.ISOLATION_READ_UNCOMMITTED);
                }
                binding.sendingCommit();
            }
        }

        @Override
        public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
            end(execution, failure == null ? Outcome.COMMITTED : Outcome.UNKNOWN);
        }

        @Override
        public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
            Binding binding = innermost();
            if (binding != null && !binding.registered && execution.isNested()) {
                binding.transaction.rolledBackToSavepoint();
            }
            end(execution, failure == null ? Outcome.ROLLED_BACK : Outcome.UNKNOWN);
        }

        private void end(TransactionExecution execution, Outcome outcome) {
            Binding binding = innermost();
            if (binding != null && binding.execution == execution) {
                binding.complete(outcome);
                bindings.set(binding.outer);
                if (jdbc != null && binding.restOfWait != null) {
                    jdbc.waitWithoutConnection(execution, binding.restOfWait);
                }
            }
        }
    }

    private final class Binding implements TransactionSynchronization {

        final @Nullable Binding outer;
        final @Nullable TransactionExecution execution;
        final Transaction transaction;
        final boolean enclosed;
        boolean registered;
        boolean suspended;
        boolean ownsResource;

        /** What is left of a slow wait for the evictions, which can go on without the connection. */
        @Nullable
        Runnable restOfWait;

        @Nullable
        Stamp endedAt;

        private final @Nullable Listener manager;

        /** The manager and the execution are null if the transaction's start was not heard. */
        Binding(
                @Nullable Binding outer,
                @Nullable Listener manager,
                @Nullable TransactionExecution execution,
                Stamp start) {
            this.outer = outer;
            this.manager = manager;
            this.execution = execution;
            // A manager suspends only its own resource, so the transaction of another is still within reach.
            Binding other = outer;
            while (other != null && ((manager != null && other.manager == manager) || other.endedAt != null)) {
                other = other.outer;
            }
            this.enclosed = other != null;
            this.transaction =
                    new Transaction(host, start, other == null ? null : other.transaction, host.currentLoad());
        }

        /** Listeners are not told of every end: not of one that a synchronization's exception brings about. */
        boolean isGone() {
            return endedAt != null && (execution == null ? !registered : execution.isCompleted());
        }

        /** Spring keeps a transaction's synchronizations in a hash set, and an identity hash code takes a call into the JVM. */
        @Override
        public int hashCode() {
            return 0;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        /** First, so that listeners see the evictions done, and one that throws cannot skip them. */
        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        /** What runs meanwhile commits by itself, and may be the write that an intent of this transaction is for. */
        @Override
        public void suspend() {
            transaction.intentsRecorded().join();
            suspended = true;
        }

        @Override
        public void resume() {
            suspended = false;
            transaction.resumed();
        }

        @Override
        public void savepointRollback(Object savepoint) {
            transaction.rolledBackToSavepoint();
        }

        @Override
        public void beforeCommit(boolean readOnly) {
            if (manager == null) {
                sendingCommit();
            }
        }

        void sendingCommit() {
            CompletableFuture<?> intents = transaction.prepareCommit();
            if (intents.isDone() || manager == null || manager.jdbc == null) {
                intents.join();
            } else {
                manager.jdbc.waitBeforeCommit(intents::join);
            }
            transaction.sendingCommit();
        }

        @Override
        public void afterCommit() {
            complete(Outcome.COMMITTED);
        }

        @Override
        public void afterCompletion(int status) {
            complete(Outcome.of(status));
            registered = false;
            innermost();
        }

        void complete(Outcome outcome) {
            if (endedAt == null) {
                endedAt = host.position();
                restOfWait = host.publishUnlessSlow(transaction.complete(outcome));
                boolean mayRelease = outcome == Outcome.COMMITTED
                        && ownsResource
                        && TransactionSynchronizationManager.isSynchronizationActive();
                if (restOfWait != null && (!mayRelease || manager == null || manager.isFollowedByCallbacks())) {
                    restOfWait.run();
                    restOfWait = null;
                }
                endedAt = host.position();
            }
        }
    }
}
