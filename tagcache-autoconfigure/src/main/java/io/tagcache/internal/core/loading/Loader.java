package io.tagcache.internal.core.loading;

import io.tagcache.UnstorableValueException;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.KeyInCache;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The caller's side of a {@link ReadRequest}: it runs the user's method. */
public interface Loader {

    /**
     * Runs the method inside {@link Load#call}. A batch calls this again for values that another caller was loading and
     * did not store.
     *
     * @param missing positions in {@link ReadRequest#wanted}
     * @return a future that completes on the call's executor. The method's own failure is given as a result.
     */
    CompletableFuture<Computed> load(List<Integer> missing, Load load, CallContext call);

    /** Identifies the method. Callers share a failure only if they would have run the same one. */
    Object method();

    /** Names the method in messages. */
    String nameIn(CacheCore cache);

    /** Adds a part that a load has read under to the method's keys from now on, and returns whether it could. */
    boolean adopt(String part, CacheCore cache);

    /** Returns the loader for a background reload, which has no part in the caller's transaction or cancellation. */
    default Loader inBackground() {
        return this;
    }

    /** Returns the loader for runs that verify a hit, whose results the caller does not get as they are. */
    default Loader forVerification() {
        return this;
    }

    /** Is told of a value that cannot be stored. Unless this throws, the caller still gets the value. */
    default void refused(KeyInCache key, @Nullable Object value, UnstorableValueException reason) {
        throw reason;
    }

    /** Is told that the method failed, and that the caller will not hear of it. */
    default void failureHidden(String consequence, Throwable failure) {}
}
