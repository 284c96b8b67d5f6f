package io.tagcache.promise;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import java.util.concurrent.Callable;

/** A load that has read its value, and has not yet returned it. */
record PausedLoad(Gate gate, Background<String> call) {

    static PausedLoad of(TagCache cache, Object key, EntryOptions options, Callable<String> read) {
        Gate gate = new Gate();
        Background<String> call = Background.call(() -> cache.get(key, options, () -> gate.passWith(read.call())));
        gate.awaitReached();
        return new PausedLoad(gate, call);
    }

    /** Lets the load end, and returns what its caller got. */
    String finish() {
        gate.open();
        return call.join();
    }
}
