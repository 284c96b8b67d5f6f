package io.tagcache.internal.core.calls;

import io.micrometer.observation.Observation;
import io.tagcache.internal.core.calls.CallContext.Kind;
import io.tagcache.internal.core.calls.CallContext.Participation;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.transaction.BlockingTransactions;
import io.tagcache.internal.transaction.HeldData;
import io.tagcache.internal.transaction.ReactiveTransactions;
import io.tagcache.internal.transaction.Transaction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/**
 * Begins the application's calls, each in the load and the transaction that its caller is in. A call that is not
 * blocking must end with {@link CallContext#leave}.
 */
public final class Callers {

    /** Micrometer's constant for this is in a class that needs its optional context-propagation library. */
    private static final String SPAN_IN_REACTOR_CONTEXT = "micrometer.observation";

    private final CallFactory calls;
    private final BlockingTransactions transactions;
    private final ReactiveTransactions reactiveTransactions;

    public Callers(CallFactory calls, BlockingTransactions transactions, ReactiveTransactions reactiveTransactions) {
        this.calls = calls;
        this.transactions = transactions;
        this.reactiveTransactions = reactiveTransactions;
    }

    /** Begins a call that waits on this thread. */
    public CallContext blockingCall() {
        return calls.begin(onThisThread(CurrentLoad.ofCaller()), Kind.BLOCKING);
    }

    /** Begins a call that never makes its thread wait. */
    public CallContext nonBlockingCall() {
        return calls.begin(onThisThread(CurrentLoad.ofCaller()), Kind.NON_BLOCKING);
    }

    /** Begins the call of a method that returns a future. */
    public CallContext futureCall() {
        return calls.begin(onThisThread(CurrentLoad.ofCaller()), asyncKind(true));
    }

    /**
     * Begins the call of a subscriber or a coroutine. What its context lacks is taken from this thread.
     *
     * @param mayWait whether its thread may wait for the lookup, unless it is an event loop
     * @param threadState gives a step a coroutine's thread-locals
     */
    public CallContext subscriberCall(ContextView subscriber, boolean mayWait, UnaryOperator<Runnable> threadState) {
        Load load = CurrentLoad.ofSubscriber(subscriber.getOrDefault(Load.class, null));
        Transaction reactive = reactiveTransactions.current(subscriber, load);
        Participation in =
                reactive == null ? onThisThread(load) : new Participation(load, reactive, null, HeldData.NONE);
        Observation span = subscriber.getOrDefault(SPAN_IN_REACTOR_CONTEXT, calls.currentSpan());
        return new CallContext(calls, in, subscriber, span, asyncKind(mayWait), threadState);
    }

    private static Kind asyncKind(boolean mayWait) {
        return mayWait && !CallContext.isOnEventLoop() ? Kind.ASYNC : Kind.NON_BLOCKING;
    }

    private Participation onThisThread(@Nullable Load load) {
        Transaction transaction = transactions.current();
        return new Participation(
                load, transaction, transaction == null ? transactions.snapshot() : null, transactions.held());
    }
}
