package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.integration.security.SubscriberUser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ResolvableType;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * A method that returns a {@code Mono}, a {@code Flux} or another type that Spring can adapt. The call runs for each
 * subscriber. Many elements are cached as one list; a method that only evicts passes them on as they come.
 */
sealed class PublisherAdapter extends ReturnAdapter permits SuspendAdapter {

    /** Up to 7.0.9, Spring's {@code @CacheEvict} sees a stream's first element. Later versions have this class, and see a list. */
    private static final boolean EVICTIONS_SEE_LIST = ClassUtils.isPresent(
            CacheAspectSupport.class.getName() + "$CacheEvictListSubscriber",
            CacheAspectSupport.class.getClassLoader());

    private final ReactiveAdapter adapter;

    private final boolean mayStartCoroutines;

    PublisherAdapter(ResolvableType returned, ReactiveAdapter adapter, boolean mayStartCoroutines) {
        super(deliveredBy(returned, adapter), false);
        this.adapter = adapter;
        this.mayStartCoroutines = mayStartCoroutines;
    }

    private static ResolvableType deliveredBy(ResolvableType returned, ReactiveAdapter adapter) {
        ResolvableType element = returned.as(adapter.getReactiveType()).getGeneric();
        if (adapter.isNoValue() || element.toClass() == Void.class) {
            return ResolvableType.forClass(Void.class);
        }
        return adapter.isMultiValue() ? ResolvableType.forClassWithGenerics(List.class, element) : element;
    }

    @Override
    boolean isBoundToThread() {
        return false;
    }

    @Override
    public boolean expressesAbsence() {
        return true;
    }

    @Override
    @Nullable
    Object resultForEviction(@Nullable Object value) {
        return adapter.isMultiValue() && !EVICTIONS_SEE_LIST ? CollectionUtils.firstElement((List<?>) value) : value;
    }

    @Override
    @Nullable
    Object run(AnnotatedCall annotated, DefaultTagCacheManager manager) {
        // A method may turn out to depend on its caller after it has returned a publisher that is used again and again.
        return adapter.fromPublisher(
                adapter.isMultiValue()
                        ? Flux.defer(() ->
                                annotated.dependsOnCaller() ? scoped(annotated, manager) : elements(annotated, manager))
                        : Mono.deferContextual(context -> annotated.dependsOnCaller()
                                ? Mono.fromDirect(scoped(annotated, manager))
                                : single(annotated, manager, context)));
    }

    /** Runs the call in the scope of each subscriber. */
    private Flux<Object> scoped(AnnotatedCall annotated, DefaultTagCacheManager manager) {
        return annotated.dependsOnSubscribersUser()
                ? SubscriberUser.resolve(user -> new SubscriberContext(
                        () -> publisher(user.whileKeysAreMade(annotated::forSubscriber), manager)))
                : new SubscriberContext(() -> publisher(annotated.forSubscriber(), manager));
    }

    private Publisher<Object> publisher(AnnotatedCall annotated, DefaultTagCacheManager manager) {
        return adapter.isMultiValue()
                ? elements(annotated, manager)
                : Mono.deferContextual(context -> single(annotated, manager, context));
    }

    private Mono<Object> single(AnnotatedCall annotated, DefaultTagCacheManager manager, ContextView context) {
        // With no load or transaction of its own, a subscriber is like any caller on its thread.
        boolean plain = !context.hasKey(Load.class) && !context.hasKey(TransactionContext.class);
        Object value = plain ? annotated.peek() : CacheCore.MISS;
        return value == CacheCore.MISS
                ? elements(annotated, manager).singleOrEmpty()
                : Mono.<Object>justOrEmpty(fromCache(value));
    }

    CallContext begin(MethodInvocation invocation, DefaultTagCacheManager manager, ContextView subscriber) {
        return manager.callers().subscriberCall(subscriber, true, UnaryOperator.identity());
    }

    /** {@return the invocation that runs the method as part of the load} */
    MethodInvocation inLoad(MethodInvocation invocation, @Nullable Load load) {
        return invocation;
    }

    private Flux<Object> elements(AnnotatedCall annotated, DefaultTagCacheManager manager) {
        boolean streams = adapter.isMultiValue() && !annotated.caches();
        return Flux.create(sink -> {
            CallContext call = begin(annotated.invocation(), manager, sink.contextView());
            PublisherBody body =
                    new PublisherBody(Context.of(sink.contextView()), streams ? sink : null, annotated.usesResult());
            sink.onCancel(() -> {
                call.cancel(new CancellationException());
                body.subscriptions.dispose();
            });
            CompletableFuture<Outcome> ended =
                    annotated.run(call, body).exceptionally(error -> Outcome.failed(CallContext.unwrap(error)));
            ended.thenAccept(outcome -> {
                if (!sink.isCancelled()) {
                    // The enclosing load is bound, so that blocking calls in the operators that follow are part of it.
                    CurrentLoad.runIn(call.enclosingLoad(), () -> deliver(outcome, body, sink));
                }
            });
            call.leave(ended);
        });
    }

    /** Spring adapts a {@code Deferred} as a publisher, but its coroutine never sees the subscriber's context. */
    private boolean seesContext() {
        return !adapter.getReactiveType().getName().equals("kotlinx.coroutines.Deferred");
    }

    private void deliver(Outcome outcome, PublisherBody body, FluxSink<Object> sink) {
        Object value = outcome.value();
        Throwable error = outcome.error();
        if (!adapter.isMultiValue()) {
            if (value != null) {
                sink.next(value);
            }
        } else if (body.stream == null && value instanceof List<?> elements) {
            elements.forEach(sink::next);
        }
        if (error == null) {
            sink.complete();
        } else {
            sink.error(error);
        }
    }

    /** The body for one subscriber. */
    private final class PublisherBody implements MethodBody {

        final Disposable.Composite subscriptions = Disposables.composite();
        final @Nullable FluxSink<Object> stream;
        private final Context context;
        private final boolean collects;

        PublisherBody(Context context, @Nullable FluxSink<Object> stream, boolean usesResult) {
            this.context = context;
            this.stream = stream;
            this.collects = stream == null || usesResult;
        }

        @Override
        public CompletableFuture<Outcome> call(MethodInvocation invocation, @Nullable Load load) {
            Collector collector = new Collector(
                    this,
                    load == null ? context : SubscriberUser.watchIn(context).put(Load.class, load));
            if (!subscriptions.add(collector::stop)) {
                return collector.outcome;
            }

            if (load != null) {
                load.goAsync(seesContext(), mayStartCoroutines);
            }
            try {
                Object returned = proceed(inLoad(invocation, load), load);
                Flux<Object> source = returned == null ? Flux.empty() : Flux.from(adapter.toPublisher(returned));
                // Also on the thread, for what runs as part of subscribing, such as Mono.fromCallable.
                if (!collector.isDisposed()) {
                    CurrentLoad.runIn(load, () -> source.subscribe(collector));
                }
            } catch (Throwable ex) {
                collector.outcome.complete(Outcome.failed(ex));
            }
            return collector.outcome;
        }

        @Override
        public MethodBody detached() {
            // By package, since the holder of the transaction, which is a key too, is not public.
            Context outside = context;
            for (Object key : context.stream().map(Map.Entry::getKey).toList()) {
                if (key instanceof Class<?> type
                        && type.getPackageName().equals(TransactionContext.class.getPackageName())) {
                    outside = outside.delete(key);
                }
            }
            return new PublisherBody(outside, null, true);
        }
    }

    private final class Collector extends BaseSubscriber<Object> {

        final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

        /** A cancellation may come from another thread, while an element is being added. */
        private final Queue<Object> elements = new ConcurrentLinkedQueue<>();

        private final PublisherBody body;
        private final Context context;

        Collector(PublisherBody body, Context context) {
            this.body = body;
            this.context = context;
        }

        @Override
        public Context currentContext() {
            return context;
        }

        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            if (body.stream == null) {
                requestUnbounded();
            } else {
                body.stream.onRequest(this::request);
            }
        }

        @Override
        protected void hookOnNext(Object element) {
            if (body.collects) {
                elements.add(element);
            }
            if (body.stream != null) {
                body.stream.next(element);
            }
        }

        @Override
        protected void hookOnComplete() {
            outcome.complete(Outcome.of(value()));
        }

        @Override
        protected void hookOnError(Throwable error) {
            outcome.complete(new Outcome(value(), error));
        }

        /** Ends the outcome itself: no hook is called for a cancellation that comes before the subscription. */
        void stop() {
            dispose();
            outcome.complete(new Outcome(value(), new CancellationException()));
        }

        private @Nullable Object value() {
            return adapter.isMultiValue() ? new ArrayList<>(elements) : elements.peek();
        }
    }
}
