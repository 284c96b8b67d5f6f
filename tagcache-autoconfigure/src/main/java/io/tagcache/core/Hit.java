package io.tagcache.core;

import io.tagcache.store.EntryKey;
import io.tagcache.store.Header;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A cached value, which is the caller's to keep. */
public final class Hit implements Lookup {

    final Header header;

    private final Region region;
    private final EntryKey key;
    private final Policy policy;
    private final @Nullable Object value;

    Hit(Region region, EntryKey key, Policy policy, Header header, @Nullable Object value) {
        this.region = region;
        this.key = key;
        this.policy = policy;
        this.header = header;
        this.value = value;
    }

    public @Nullable Object value() {
        return value;
    }

    /** Returns whether the entry is past {@code refreshAfter} and this caller should {@link #refresh} it. */
    public boolean takeRefresh() {
        return policy.refreshAfter != Long.MAX_VALUE
                && System.nanoTime() - header.storedAt() >= policy.refreshAfter
                && region.mayRefresh(header.token());
    }

    /**
     * Starts a reload in the background, outside the caller's load and transaction.
     *
     * @param reload is run on the pool, unless some node is reloading the entry or has done so. It must end the miss,
     *     and need not wait for that.
     */
    public void refresh(Consumer<Miss> reload) {
        Caller background = region.engine.asyncCaller(null, null);
        background.execute(() -> refreshSearch(background).finish().thenAccept(found -> {
            if (found instanceof Miss miss) {
                reload.accept(miss);
            }
        }));
    }

    Search refreshSearch(Caller background) {
        return Search.toRefresh(region, key, policy, background, this);
    }
}
