package io.tagcache.jdbc.autoconfigure;

import io.tagcache.jdbc.internal.proxy.Followed;
import java.util.Set;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;

/** Evicts after migrations that run on a data source of Flyway's own, as with {@code spring.flyway.user}, which is no bean. */
record FlywayEviction(Runnable evictEverything) implements Callback {

    private static final Set<String> EVENTS = Set.of("afterMigrateApplied", "afterMigrateError", "afterClean");

    @Override
    public boolean supports(Event event, Context context) {
        return EVENTS.contains(event.getId())
                && (context == null || !(context.getConfiguration().getDataSource() instanceof Followed));
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
        return true;
    }

    @Override
    public void handle(Event event, Context context) {
        evictEverything.run();
    }

    @Override
    public String getCallbackName() {
        return "tagcache";
    }
}
