package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.entries.CacheCore;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** What annotations do around one call. It is written once, and each {@link ReturnAdapter} runs it in its own way. */
interface AnnotatedCall {

    MethodInvocation invocation();

    /** Runs the call. For a publisher this happens once for each subscriber. */
    CompletableFuture<Outcome> run(CallContext call, MethodBody body);

    /** {@return what {@link CacheCore#peekForSubscriber} finds, if a hit is all that the call has to do, or else a miss} */
    default @Nullable Object peek() {
        return CacheCore.MISS;
    }

    /** {@return whether its scope or its tags may depend on who is calling} */
    boolean dependsOnCaller();

    /** {@return whether its keys have the user that Spring Security finds in a subscriber's context} */
    default boolean dependsOnSubscribersUser() {
        return false;
    }

    /** {@return the call as the subscriber on this thread makes it, who may be another caller than the method's} */
    AnnotatedCall forSubscriber();

    /** {@return whether the result may be cached, and so must reach no caller before it has been encoded} */
    boolean caches();

    /** {@return whether an eviction or an overwrite follows the method, and so must wait for its work to end} */
    boolean evicts();

    /** {@return whether the call looks at the result, which must then be kept even if it is a stream} */
    boolean usesResult();
}
