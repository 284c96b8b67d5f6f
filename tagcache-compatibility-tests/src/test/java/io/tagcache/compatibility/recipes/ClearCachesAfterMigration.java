package io.tagcache.compatibility.recipes;

import io.tagcache.TagCacheManager;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.springframework.stereotype.Component;

@Component
record ClearCachesAfterMigration(TagCacheManager caches) implements Callback {

    /** A start with nothing to migrate keeps the cache. A run that fails may have applied some of its migrations. */
    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.AFTER_MIGRATE_APPLIED || event == Event.AFTER_MIGRATE_ERROR;
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
        return false;
    }

    @Override
    public void handle(Event event, Context context) {
        caches.clearAll();
    }

    @Override
    public String getCallbackName() {
        return "clearCaches";
    }
}
