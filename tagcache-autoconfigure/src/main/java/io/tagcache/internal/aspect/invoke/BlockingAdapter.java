package io.tagcache.internal.aspect.invoke;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** A method that returns its result. The whole call runs on the calling thread. */
final class BlockingAdapter extends ReturnAdapter {

    BlockingAdapter(ResolvableType returned) {
        super(returned, returned.toClass() == Optional.class);
    }

    @Override
    boolean isBlocking() {
        return true;
    }

    @Override
    @Nullable
    Object run(AnnotatedCall annotated, DefaultTagCacheManager manager) throws Throwable {
        CallContext call = manager.callers().blockingCall();
        return call.await(annotated.run(call, BlockingAdapter::call)).get();
    }

    private static CompletableFuture<Outcome> call(MethodInvocation invocation, @Nullable Load load) {
        try {
            return completedFuture(Outcome.of(proceed(invocation, load)));
        } catch (Throwable ex) {
            return completedFuture(Outcome.failed(ex));
        }
    }
}
