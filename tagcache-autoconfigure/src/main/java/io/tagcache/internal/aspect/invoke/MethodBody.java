package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.dependencies.Load;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Runs an annotated method to its end. */
@FunctionalInterface
interface MethodBody {

    /**
     * Calls the method on this thread. A batch may call it again.
     *
     * @param load the load that the method's own cached calls become part of
     * @return a future that never fails
     */
    CompletableFuture<Outcome> call(MethodInvocation invocation, @Nullable Load load);

    /** {@return a body for a background reload, which has no part in the caller's transaction or cancellation} */
    default MethodBody detached() {
        return this;
    }
}
