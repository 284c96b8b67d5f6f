package io.tagcache.internal.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.micrometer.observation.Observation;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.CallContext.Kind;
import io.tagcache.internal.core.CallContext.Participation;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.transaction.BlockingTransactions;
import io.tagcache.internal.transaction.HeldData;
import io.tagcache.internal.transaction.ReactiveTransactions;
import io.tagcache.internal.transaction.Transaction;
import io.tagcache.internal.transaction.TransactionHost;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** What the caches of one manager share. It also begins each call, in the load and transaction that the caller is in. */
final class Engine {

    /** Micrometer's constant for this is in a class that needs its optional context-propagation library. */
    private static final String SPAN_IN_REACTOR_CONTEXT = "micrometer.observation";

    final Store store;
    final NearCache near;
    final Values values;
    final CoreSettings settings;
    final ApplicationHooks hooks;
    final Evictor evictor;
    final DerivedTags derived;

    /** Null unless hits are verified. */
    final @Nullable Verifier verifier;

    final BlockingTransactions transactions;
    final ReactiveTransactions reactiveTransactions;
    final WorkerThreads threads = new WorkerThreads();

    Engine(
            Store store,
            NearCache near,
            Values values,
            CoreSettings settings,
            ApplicationHooks hooks,
            Function<String, CacheCore> caches) {
        this.store = store;
        this.near = near;
        this.values = values;
        this.settings = settings;
        this.hooks = hooks;
        this.evictor = new Evictor(this);
        this.verifier = settings.verify().rate() > 0 ? new Verifier(settings.verify()) : null;
        TransactionHost host = new CommitPublisher(this, caches);
        this.derived = new DerivedTags(this, host);
        this.transactions = new BlockingTransactions(host);
        this.reactiveTransactions = new ReactiveTransactions(host);
    }

    CallContext blockingCall() {
        return blockingCall(onThisThread(Load.ofCaller()));
    }

    CallContext blockingCall(Participation in) {
        return new CallContext(this, in, Context.empty(), currentSpan(), Kind.BLOCKING, UnaryOperator.identity());
    }

    /** Begins a call that never makes its thread wait. */
    CallContext nonBlockingCall() {
        return nonBlockingCall(onThisThread(Load.ofCaller()));
    }

    CallContext nonBlockingCall(Participation in) {
        return new CallContext(this, in, Context.empty(), currentSpan(), Kind.NON_BLOCKING, UnaryOperator.identity());
    }

    /** Begins the call of a method that returns a future. */
    CallContext futureCall() {
        return new CallContext(
                this,
                onThisThread(Load.ofCaller()),
                Context.empty(),
                currentSpan(),
                CallContext.isOnEventLoop() ? Kind.NON_BLOCKING : Kind.ASYNC,
                UnaryOperator.identity());
    }

    /** Begins the call of a subscriber. What its context lacks is taken from this thread. */
    CallContext subscriberCall(ContextView subscriber, boolean waits, UnaryOperator<Runnable> threadState) {
        Load load = subscriber.hasKey(Load.class) ? subscriber.get(Load.class) : Load.ofSubscriber();
        Transaction reactive = reactiveTransactions.current(subscriber, load);
        Participation in =
                reactive == null ? onThisThread(load) : new Participation(load, reactive, null, HeldData.NONE);
        Observation span = subscriber.getOrDefault(SPAN_IN_REACTOR_CONTEXT, currentSpan());
        return new CallContext(this, in, subscriber, span, waits ? Kind.ASYNC : Kind.NON_BLOCKING, threadState);
    }

    private Participation onThisThread(@Nullable Load load) {
        Transaction transaction = transactions.current();
        return new Participation(
                load, transaction, transaction == null ? transactions.snapshot() : null, transactions.held());
    }

    private @Nullable Observation currentSpan() {
        return hooks.observations().get().getCurrentObservation();
    }

    /**
     * Sends one request for each item in one round trip, and returns a future that completes when all are answered. The
     * store holds back every caller's requests meanwhile, so the function must be quick and run none of the users' code.
     */
    <T> CompletableFuture<?> sendTogether(List<T> items, Function<T, CompletableFuture<?>> send) {
        if (items.size() <= 1) {
            return items.isEmpty() ? completedFuture(true) : send.apply(items.get(0));
        }
        CompletableFuture<?>[] answers = new CompletableFuture<?>[items.size()];
        store.together(() -> Arrays.setAll(answers, i -> send.apply(items.get(i))));
        return CompletableFuture.allOf(answers);
    }

    Observation observe(String name, String label, String value, CallContext call) {
        // A subscriber's thread has no scope for the span in its context, so the parent is set by hand.
        return Observation.createNotStarted(name, hooks.observations().get())
                .lowCardinalityKeyValue(label, value)
                .parentObservation(call.span)
                .start();
    }
}
