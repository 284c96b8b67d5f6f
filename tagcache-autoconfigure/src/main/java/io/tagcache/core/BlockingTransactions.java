package io.tagcache.core;

import io.tagcache.core.Transaction.Outcome;
import io.tagcache.store.Stamp;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Gives each of Spring's thread-bound transactions a {@link Transaction}, and completes the two together. */
@SuppressWarnings("ThreadLocalUsage") // Each manager has its own, and they hold null between transactions.
final class BlockingTransactions {

    private final Engine engine;
    private final ThreadLocal<@Nullable Binding> innermost = new ThreadLocal<>();
    private final ThreadLocal<@Nullable Stamp> beginning = new ThreadLocal<>();
    private volatile Supplier<@Nullable Stamp> snapshots = () -> null;

    BlockingTransactions(Engine engine) {
        this.engine = engine;
    }

    /** Returns the thread's transaction if it has one already. One that has none has done nothing to the cache. */
    @Nullable
    Transaction known() {
        Binding binding = innermost.get();
        return binding == null || binding.suspended || binding.committed ? null : binding.transaction;
    }

    @Nullable
    Transaction current() {
        Binding binding = innermost.get();
        if ((binding == null || binding.suspended) && canJoin()) {
            // Its manager was not listened to, so its age is unknown: it evicts after its commit, and shares nothing.
            bind(null, Stamp.NONE);
        }
        return known();
    }

    /** Returns the age of data that the thread holds outside any transaction, or null if it holds none. */
    @Nullable
    Stamp snapshot() {
        return snapshots.get();
    }

    void snapshotsFrom(Supplier<@Nullable Stamp> source) {
        this.snapshots = source;
    }

    /** Returns a listener for one transaction manager. */
    TransactionExecutionListener listener() {
        return new TransactionExecutionListener() {
            @Override
            public void beforeBegin(TransactionExecution execution) {
                Stamp now = engine.near.position();
                Stamp held = snapshot();
                beginning.set(held == null ? now : now.min(held));
            }

            @Override
            public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
                Stamp start = beginning.get();
                beginning.set(null);
                Binding binding = innermost.get();
                boolean unbound = binding == null || binding.suspended;
                if (failure == null && start != null && execution.isNewTransaction() && unbound && canJoin()) {
                    bind(this, start);
                }
            }
        };
    }

    private static boolean canJoin() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    private void bind(@Nullable Object manager, Stamp start) {
        Binding binding = new Binding(innermost.get(), manager, start);
        TransactionSynchronizationManager.registerSynchronization(binding);
        innermost.set(binding);
    }

    private final class Binding implements TransactionSynchronization {

        final Transaction transaction;
        boolean suspended;
        boolean committed;

        private final @Nullable Binding outer;
        private final @Nullable Object manager;

        Binding(@Nullable Binding outer, @Nullable Object manager, Stamp start) {
            this.outer = outer;
            this.manager = manager;
            // A manager suspends only its own resource, so the transaction of another is still within reach.
            Binding enclosing = outer;
            while (enclosing != null && (enclosing.manager == manager || enclosing.committed)) {
                enclosing = enclosing.outer;
            }
            this.transaction = new Transaction(engine, start, enclosing == null ? null : enclosing.transaction);
        }

        /** First, so that listeners see the evictions done, and one that throws cannot skip them. */
        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        @Override
        public void suspend() {
            suspended = true;
        }

        @Override
        public void resume() {
            suspended = false;
        }

        @Override
        public void savepointRollback(Object savepoint) {
            transaction.rolledBackToSavepoint();
            spoilEnclosingLoad();
        }

        @Override
        public void afterCommit() {
            committed = true;
            complete(Outcome.COMMITTED);
        }

        @Override
        public void afterCompletion(int status) {
            innermost.set(outer);
            if (status != STATUS_COMMITTED) {
                spoilEnclosingLoad();
            }
            complete(
                    switch (status) {
                        case STATUS_COMMITTED -> Outcome.COMMITTED;
                        case STATUS_ROLLED_BACK -> Outcome.ROLLED_BACK;
                        default -> Outcome.UNKNOWN;
                    });
        }

        private void complete(Outcome outcome) {
            Caller caller = new Caller(null, null, null, new Mailbox.Blocking());
            caller.await(transaction.complete(outcome, caller));
        }

        /** A cached method may roll its transaction back and still return what it read there. */
        private void spoilEnclosingLoad() {
            Load load = Load.current();
            if (load != null) {
                load.spoil();
            }
        }
    }
}
