package io.tagcache.aspect.shape;

import io.tagcache.core.Caller;
import io.tagcache.core.Region;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What annotations do around one call, written once for every {@link ReturnShape}. */
public interface Flow {

    /** Runs the call. For a publisher this happens once for each subscriber. */
    CompletableFuture<Outcome> run(Caller caller, Body body);

    /** {@return what {@link Region#peek} finds, if a hit is all that the call has to do, or else a miss} */
    default @Nullable Object peek() {
        return Region.MISS;
    }

    /** {@return whether the result may be cached, and so must reach no caller before it has been encoded} */
    boolean caches();

    /** {@return whether the flow looks at the result, which must then be kept even if it is a stream} */
    boolean usesResult();
}
