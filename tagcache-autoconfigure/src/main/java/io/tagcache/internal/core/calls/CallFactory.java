package io.tagcache.internal.core.calls;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.tagcache.internal.core.calls.CallContext.Kind;
import io.tagcache.internal.core.calls.CallContext.Participation;
import io.tagcache.internal.store.Stamp;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Makes calls. Those that the library makes for itself are part of no load and no transaction. */
public final class CallFactory {

    private final WorkerThreads threads;
    private final Supplier<ObservationRegistry> observations;
    private final BiFunction<Runnable, ContextView, Runnable> inCallersContext;
    private final Supplier<Stamp> arrival;

    /**
     * Creates the factory of one manager.
     *
     * @param inCallersContext wraps a task, so that another thread sees the state of this one and of a subscriber's context
     * @param arrival gives {@link CallContext#arrivedAfter}
     */
    public CallFactory(
            WorkerThreads threads,
            Supplier<ObservationRegistry> observations,
            BiFunction<Runnable, ContextView, Runnable> inCallersContext,
            Supplier<Stamp> arrival) {
        this.threads = threads;
        this.observations = observations;
        this.inCallersContext = inCallersContext;
        this.arrival = arrival;
    }

    /** Begins a call of the library's own that waits on this thread. */
    public CallContext blocking() {
        return begin(Participation.NONE, Kind.BLOCKING);
    }

    /** Begins a call of the library's own that never makes its thread wait. */
    public CallContext nonBlocking() {
        return begin(Participation.NONE, Kind.NON_BLOCKING);
    }

    CallContext begin(Participation in, Kind kind) {
        return new CallContext(this, in, Context.empty(), currentSpan(), kind, UnaryOperator.identity());
    }

    @Nullable
    Observation currentSpan() {
        return observations().getCurrentObservation();
    }

    ObservationRegistry observations() {
        return observations.get();
    }

    WorkerThreads threads() {
        return threads;
    }

    Stamp arrival() {
        return arrival.get();
    }

    Runnable inCallersContext(Runnable task, ContextView subscriber) {
        return inCallersContext.apply(task, subscriber);
    }
}
