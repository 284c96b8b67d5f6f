package io.tagcache.internal.integration.sessions;

import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.transaction.HeldData;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The MyBatis session of a scope that has synchronization and no transaction, as under {@code SUPPORTS}. It answers a query
 * that it has run before from its own memory, so a load may read data as old as the session.
 */
public final class MyBatisSessions implements HeldData {

    public static final String HOLDER = "org.mybatis.spring.SqlSessionHolder";

    private final Supplier<Stamp> position;

    /** Takes what gives the stamp for data that is read from now on. */
    public MyBatisSessions(Supplier<Stamp> position) {
        this.position = position;
    }

    @Override
    public @Nullable Stamp age() {
        if (!TransactionSynchronizationManager.isSynchronizationActive()
                || TransactionSynchronizationManager.isActualTransactionActive()) {
            return null;
        }
        SeenEmpty seen = TransactionSynchronizationManager.getSynchronizations().stream()
                .filter(SeenEmpty.class::isInstance)
                .map(SeenEmpty.class::cast)
                .findAny()
                .orElse(null);
        if (TransactionSynchronizationManager.getResourceMap().values().stream()
                .anyMatch(resource -> resource.getClass().getName().equals(HOLDER))) {
            return seen == null ? Stamp.NONE : seen.at;
        } else if (seen == null) {
            seen = new SeenEmpty();
            TransactionSynchronizationManager.registerSynchronization(seen);
        }
        seen.at = position.get();
        return null;
    }

    @Override
    public boolean hasUnsavedChanges() {
        return false;
    }

    /** When the scope was last seen with no session. Nothing tells when one is opened. */
    private static final class SeenEmpty implements TransactionSynchronization {
        Stamp at = Stamp.NONE;
    }
}
