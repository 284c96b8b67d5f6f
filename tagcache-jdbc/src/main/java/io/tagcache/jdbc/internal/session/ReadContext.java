package io.tagcache.jdbc.internal.session;

import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.reads.Query;
import io.tagcache.jdbc.internal.rules.Plan;
import java.sql.Connection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a query sees, given the state of its connection. */
record ReadContext(Session session, @Nullable DatabaseTransaction transaction) implements Query.Context {

    @Override
    public long snapshotAt() {
        return transaction == null || session.isolation() == Connection.TRANSACTION_READ_COMMITTED
                ? System.nanoTime()
                : transaction.begunAt;
    }

    @Override
    public @Nullable Stamp ageFor(long loadBegunAt) {
        return transaction != null && transaction.begunAt - loadBegunAt <= 0 ? transaction.start : null;
    }

    @Override
    public boolean readsUncommitted() {
        return session.isolation() == Connection.TRANSACTION_READ_UNCOMMITTED;
    }

    @Override
    public boolean seesOwnWrites(Plan query) {
        return transaction != null && (session.isUnwrapped() || transaction.writes.affect(query));
    }

    @Override
    public Map<String, Object> routes() {
        return session.routes();
    }

    @Override
    public Map<String, String> settings() {
        if (!session.settings.hasValues()) {
            return Map.of();
        }
        Map<String, String> named = new HashMap<>();
        session.settings.all().forEach((name, value) -> named.put(Session.settingName(name), value));
        return named;
    }

    @Override
    public Set<String> chosenByLoads() {
        return session.chosenByLoads;
    }

    @Override
    public void unlessTransactionWrites(Runnable action) {
        if (transaction == null) {
            action.run();
        } else {
            transaction.unlessItWrites(action);
        }
    }
}
