package io.tagcache.aspect.shape;

import io.tagcache.core.Caller;
import java.util.concurrent.CompletableFuture;

/** What annotations do around one call, written once for every {@link ReturnShape}. */
public interface Flow {

    /** Runs the call. For a publisher this happens once for each subscriber. */
    CompletableFuture<Outcome> run(Caller caller, Body body);

    /** {@return whether the result may be cached, and so must reach no caller before it has been encoded} */
    boolean caches();

    /** {@return whether the flow looks at the result, which must then be kept even if it is a stream} */
    boolean usesResult();
}
