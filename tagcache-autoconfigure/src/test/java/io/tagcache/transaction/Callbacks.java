package io.tagcache.transaction;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The places where an application runs code as its transaction ends. */
class Callbacks {

    private final ApplicationEventPublisher events;

    Callbacks(ApplicationEventPublisher events) {
        this.events = events;
    }

    void inListener(Runnable action) {
        events.publishEvent(new Committed(action));
    }

    @TransactionalEventListener
    @Order(Ordered.HIGHEST_PRECEDENCE)
    void on(Committed event) {
        event.action().run();
    }

    static void afterCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public int getOrder() {
                return HIGHEST_PRECEDENCE + 1;
            }

            @Override
            public void afterCommit() {
                action.run();
            }
        });
    }

    static void beforeCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                action.run();
            }
        });
    }

    record Committed(Runnable action) {}
}
