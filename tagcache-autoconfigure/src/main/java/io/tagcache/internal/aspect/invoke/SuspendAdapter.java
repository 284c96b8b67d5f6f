package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import java.util.Arrays;
import java.util.Objects;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.ContinuationInterceptor;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.reactor.ReactorContext;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * A Kotlin {@code suspend} function. Spring's proxy gives advice its result as a {@code Mono}, or as a {@code Flux} if it is a
 * {@code Flow}, and awaits what the advice returns. No other class needs Kotlin.
 */
final class SuspendAdapter extends PublisherAdapter {

    private static final String KOTLINS_THREADS = "kotlinx.coroutines.";

    private SuspendAdapter(ResolvableType publisher) {
        super(
                publisher,
                Objects.requireNonNull(
                        ReactiveAdapterRegistry.getSharedInstance().getAdapter(publisher.toClass())),
                true);
    }

    /** Takes the type that the function declares. */
    static ReturnAdapter of(ResolvableType declared) {
        Class<?> type = declared.toClass();
        if (type == Flow.class) {
            return new SuspendAdapter(ResolvableType.forClassWithGenerics(Flux.class, declared.getGeneric()));
        }
        ResolvableType value =
                type == Unit.class || type == void.class ? ResolvableType.forClass(Void.class) : declared;
        return new SuspendAdapter(ResolvableType.forClassWithGenerics(Mono.class, value));
    }

    @Override
    @Nullable
    Object[] argumentsOf(MethodInvocation invocation) {
        @Nullable Object[] arguments = invocation.getArguments();
        return Arrays.copyOf(arguments, arguments.length - 1);
    }

    @Override
    CallContext begin(MethodInvocation invocation, DefaultTagCacheManager manager, ContextView subscriber) {
        CoroutineContext caller = continuationOf(invocation).getContext();
        return manager.callers()
                .subscriberCall(subscriber, borrowsItsThread(caller), step -> withThreadState(caller, step));
    }

    /**
     * A dispatcher takes the function back to its own threads. A coroutine without one, such as that of a Spring MVC
     * controller, goes on wherever it is resumed. Its thread must stay with the call, or the function would not see that
     * thread's tenant or user. Kotlin's own threads have no such state, and other coroutines need them.
     */
    private static boolean borrowsItsThread(CoroutineContext coroutine) {
        ContinuationInterceptor dispatcher = coroutine.get(ContinuationInterceptor.Key);
        Thread thread = Thread.currentThread();
        return (dispatcher == null || dispatcher.equals(Dispatchers.getUnconfined()))
                && !thread.getClass().getName().startsWith(KOTLINS_THREADS)
                && !thread.getName().startsWith(KOTLINS_THREADS);
    }

    /** Lets a step on a worker thread see the thread-locals that the coroutine carries, since keys may read them. */
    private static Runnable withThreadState(CoroutineContext coroutine, Runnable step) {
        return coroutine.fold(
                step,
                (inner, element) -> element instanceof ThreadContextElement<?> state
                        ? () -> runWith(state, coroutine, inner)
                        : inner);
    }

    private static <S> void runWith(ThreadContextElement<S> element, CoroutineContext coroutine, Runnable step) {
        S outer = element.updateThreadContext(coroutine);
        try {
            step.run();
        } finally {
            element.restoreThreadContext(coroutine, outer);
        }
    }

    /** Spring runs the function in the context of its last argument, to which it adds the subscriber's Reactor context. */
    @Override
    @SuppressWarnings("NullAway") // Arguments may be null.
    MethodInvocation inLoad(MethodInvocation invocation, @Nullable Load load) {
        if (load == null) {
            return invocation;
        }
        Continuation<Object> caller = continuationOf(invocation);
        // The subscriber has all of the caller's Reactor context, except what a background reload must not see.
        CoroutineContext context =
                caller.getContext().minusKey(ReactorContext.Key).plus(new LoadElement(load));
        Object[] arguments = invocation.getArguments().clone();
        arguments[arguments.length - 1] = new InContext(caller, context);
        return ((ProxyMethodInvocation) invocation).invocableClone(arguments);
    }

    @SuppressWarnings("unchecked")
    private static Continuation<Object> continuationOf(MethodInvocation invocation) {
        @Nullable Object[] arguments = invocation.getArguments();
        return (Continuation<Object>) Objects.requireNonNull(arguments[arguments.length - 1]);
    }

    private record InContext(Continuation<Object> caller, CoroutineContext context) implements Continuation<Object> {

        @Override
        public CoroutineContext getContext() {
            return context;
        }

        @Override
        public void resumeWith(Object result) {
            caller.resumeWith(result);
        }
    }

    /** Puts the load on each thread that runs the function or one of its child coroutines. */
    private static final class LoadElement extends AbstractCoroutineContextElement
            implements ThreadContextElement<@Nullable Load> {

        private static final CoroutineContext.Key<LoadElement> KEY = new CoroutineContext.Key<>() {};

        private final Load load;

        LoadElement(Load load) {
            super(KEY);
            this.load = load;
        }

        @Override
        public @Nullable Load updateThreadContext(CoroutineContext context) {
            return CurrentLoad.bind(load);
        }

        @Override
        public void restoreThreadContext(CoroutineContext context, @Nullable Load outer) {
            CurrentLoad.bind(outer);
        }
    }
}
