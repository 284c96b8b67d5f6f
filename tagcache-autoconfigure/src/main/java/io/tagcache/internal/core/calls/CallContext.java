package io.tagcache.internal.core.calls;

import io.micrometer.observation.Observation;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.tagcache.internal.codec.Entities;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.transaction.HeldData;
import io.tagcache.internal.transaction.Transaction;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * One call into the cache: the load and the transaction that it is part of, and where its steps run.
 *
 * <p>Every kind of call is the same chain of futures. The thread that made the call runs that chain inside {@link #await}
 * or {@link #leave}, so a method's body sees that thread's state. Steps move to a worker thread only where the caller
 * cannot stay: on an event loop, or once an async method has returned a result that is still pending. Code that is
 * chained to {@link #resume} may therefore block, needs no lock, and is never run by an I/O thread.
 */
public final class CallContext {

    /** Whether this worker thread is running a call that began on an event loop. */
    private static final ThreadLocal<Boolean> FOR_EVENT_LOOP = ThreadLocal.withInitial(() -> false);

    private final CallFactory factory;
    private final @Nullable Load load;
    private final @Nullable Transaction transaction;
    private final @Nullable Stamp snapshot;

    /** The span that the call is part of, for steps that run on another thread. */
    private final @Nullable Observation span;

    private final Stamp arrivedAfter;
    private final long arrivedAt;
    private final CompletableFuture<Throwable> gaveUp = new CompletableFuture<>();
    private final HeldData held;
    private final ContextView subscriber;
    private final Kind kind;
    private final UnaryOperator<Runnable> threadState;
    private final CallExecutor executor = new CallExecutor();
    private int awaitedAnswers;
    private boolean threadMayGo;

    private boolean canLoad;

    private volatile boolean cancelled;
    private @Nullable Boolean holdsUnsavedChanges;

    CallContext(
            CallFactory factory,
            Participation in,
            ContextView subscriber,
            @Nullable Observation span,
            Kind kind,
            UnaryOperator<Runnable> threadState) {
        this.factory = factory;
        this.arrivedAfter = factory.arrival();
        this.arrivedAt = System.nanoTime();
        this.load = in.load();
        this.transaction = in.transaction();
        this.snapshot = in.snapshot();
        this.held = in.held();
        this.subscriber = subscriber;
        this.span = span;
        this.kind = kind;
        this.threadState = threadState;
    }

    /**
     * Returns whether this thread serves many calls at once, and so must never wait. Reactor marks such threads, and Netty
     * has a class of its own for them. A thread that is in a transaction blocks anyway.
     */
    static boolean isOnEventLoop() {
        boolean shared = Schedulers.isInNonBlockingThread()
                || Thread.currentThread() instanceof FastThreadLocalThread
                || FOR_EVENT_LOOP.get();
        return shared && !TransactionSynchronizationManager.isActualTransactionActive();
    }

    public boolean isInReactiveTransaction() {
        return subscriber.hasKey(TransactionContext.class);
    }

    /** Returns whether the caller's transaction is declared read-only. */
    public boolean isReadOnly() {
        return isInReactiveTransaction()
                ? subscriber.get(TransactionContext.class).isCurrentTransactionReadOnly()
                : TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    }

    public @Nullable Transaction transaction() {
        return transaction;
    }

    /** Returns the age of data that the caller may already hold, outside a transaction; null if it reads afresh. */
    public @Nullable Stamp snapshot() {
        return snapshot;
    }

    /** If hits are verified, returns the log's position just before the call arrived. A hit may predate any later eviction. */
    public Stamp arrivedAfter() {
        return arrivedAfter;
    }

    public long arrivedAt() {
        return arrivedAt;
    }

    /** Completes when the caller stops waiting for other callers' loads, with the failure that it then gets. */
    public CompletableFuture<Throwable> gaveUp() {
        return gaveUp;
    }

    /** Notes that the caller has a method to run if it gets no hit. */
    public void expectLoad() {
        canLoad = true;
    }

    /** Starts an observation. A subscriber's thread has no scope for the span in its context, so the parent is set by hand. */
    public Observation observe(String name, String label, String value) {
        return Observation.createNotStarted(name, factory.observations())
                .lowCardinalityKeyValue(label, value)
                .parentObservation(span)
                .start();
    }

    /** Runs a task on a background thread, as a call of its own that is outside this one's load and transaction. */
    public void runInBackground(Consumer<CallContext> task) {
        factory.threads().reloads.execute(inCallersContext(() -> task.accept(factory.blocking())));
    }

    /** Returns the load whose method is making this call, if any. */
    public @Nullable Load enclosingLoad() {
        return load;
    }

    /** Runs a blocking call's steps until the future is done, and gives its value or throws what it failed with. */
    public <T extends @Nullable Object> T await(CompletableFuture<T> future) {
        waitFor(future);
        try {
            return future.join();
        } catch (CompletionException e) {
            ReflectionUtils.rethrowRuntimeException(unwrap(e));
            throw e;
        }
    }

    /** Does the same for at most the given time, and returns whether the future has completed normally. */
    public boolean awaitFor(CompletableFuture<?> future, Duration time) {
        CompletableFuture<Object> wait = CompletableFuture.anyOf(future);
        limitWait(wait, System.nanoTime() + time.toNanos());
        waitFor(wait);
        return future.isDone() && !future.isCompletedExceptionally();
    }

    /**
     * Lets a blocking call that has no other step under way wait for an answer right here. What follows then runs at
     * once, which costs less than a step that is handed over through the executor.
     */
    public void waitInPlace(CompletableFuture<?> answer) {
        if (kind == Kind.BLOCKING && awaitedAnswers == 0 && executor.isIdle()) {
            waitFor(answer);
        }
    }

    private void waitFor(CompletableFuture<?> future) {
        if (!future.isDone()) {
            future.whenComplete((value, error) -> executor.wake());
            executor.runWhile(() -> !future.isDone(), this::interrupted);
        }
    }

    /**
     * Ends the calling thread's part in an async call. Unless it is an event loop, it first runs the call's steps until the
     * call has ended, has been cancelled, or waits only for its method's result.
     *
     * @param ended completes when the call has no steps left
     */
    public void leave(CompletableFuture<?> ended) {
        if (kind != Kind.NON_BLOCKING) {
            executor.runWhile(() -> awaitedAnswers > 0 && !cancelled && !threadMayGo, this::interrupted);
        }
        if (!ended.isDone()) {
            boolean forEventLoop = isOnEventLoop();
            executor.moveTo(
                    factory.threads().forCallsOfThisThread(),
                    step -> inCallersContext(() -> {
                        FOR_EVENT_LOOP.set(forEventLoop);
                        step.run();
                    }),
                    this::cancel);
        }
    }

    /** Lets an async caller's thread go, although the call is still waiting for another caller's load. */
    public void letThreadGo() {
        threadMayGo = true;
    }

    /** Returns whether the call was to run its method on the calling thread, and no longer can. */
    public boolean hasLostItsThread() {
        return kind != Kind.NON_BLOCKING && !executor.isOnCallingThread();
    }

    /** Wraps a task for another thread, where it sees the context that this one has now. */
    private Runnable inCallersContext(Runnable task) {
        Observation parent = span;
        return factory.inCallersContext(
                threadState.apply(parent == null ? task : () -> parent.scoped(task)), subscriber);
    }

    /**
     * Returns a future that gives the store's answer on this call's executor. An event loop's call moves even if the
     * answer is there already, so that where its method runs depends neither on the store nor on timing.
     */
    public <T extends @Nullable Object> CompletableFuture<T> resume(CompletableFuture<T> answer) {
        if (isReady(answer)) {
            return answer;
        }
        awaitedAnswers++;
        return answer.whenCompleteAsync((value, error) -> awaitedAnswers--, executor);
    }

    /** Completes a wait at the given time at the latest. */
    public void limitWait(CompletableFuture<Object> wait, long until) {
        executor.limitWait(wait, until);
    }

    private boolean isReady(CompletableFuture<?> answer) {
        return answer.isDone() && (kind != Kind.NON_BLOCKING || !executor.isOnCallingThread());
    }

    /** Returns a future that gives a method's result on this call's executor. An async caller does not wait for it. */
    public <T> CompletableFuture<T> resumeAfterMethod(CompletableFuture<T> result) {
        return result.isDone() ? result : result.whenCompleteAsync((value, error) -> {}, executor);
    }

    /** Stops the call from waiting for others and from starting its method. Any thread may call this. */
    public void cancel(Throwable cause) {
        gaveUp.complete(cause);
        cancelled = true;
        executor.wake();
    }

    public boolean isCancelled() {
        return cancelled;
    }

    private void interrupted() {
        gaveUp.complete(new CancellationException("Interrupted while waiting for another caller's load"));
    }

    /** Returns the exception that a stage of a future wrapped. */
    public static Throwable unwrap(Throwable error) {
        return error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    }

    /** Returns how old data may be that this caller reads from now on. */
    public Stamp oldest(Stamp now) {
        if (holdsUnsavedChanges == null) {
            holdsUnsavedChanges = held.hasUnsavedChanges();
        }
        if (holdsUnsavedChanges) {
            return Stamp.NONE;
        }
        Stamp age = transaction == null ? snapshot : transaction.start();
        return age == null ? now : now.min(age);
    }

    /**
     * Returns whether the caller must run its method in spite of a hit: its transaction reads the database, or it could tell
     * the value's entities from managed ones.
     */
    public boolean mustRunMethod(@Nullable Object value) {
        // Most callers would take any entities, which spares the look through the value.
        return canLoad
                && ((transaction != null && transaction.readsDatabase())
                        || (held.needsManaged(Entities.UNLOADED) && held.needsManaged(Entities.in(value))));
    }

    /** Returns how far the caller's transaction has got, so that a value can be held against what it does later. */
    public int mark() {
        return transaction == null ? 0 : transaction.mark();
    }

    /** Makes the enclosing load, if there is one, depend on a key that this call read and on its tags. */
    public void inherit(EntryKey key, Collection<String> tagIds, @Nullable Stamp asOf) {
        if (load != null) {
            load.inherit(List.of(key.id()), null);
            load.inherit(tagIds, asOf);
            load.dependOn(key.scope());
        }
    }

    /** Keeps the enclosing load, if there is one, out of the cache. */
    public void spoilEnclosingLoad() {
        if (load != null) {
            load.spoil();
        }
    }

    /** How long the calling thread stays with a call. */
    enum Kind {
        /** It stays until the call has ended. */
        BLOCKING,
        /** It stays for the lookup and starts the method, but does not wait for the method's result. */
        ASYNC,
        /** It never waits. */
        NON_BLOCKING
    }

    /** What a call is part of. The components are those of the accessors of the same names. */
    record Participation(
            @Nullable Load load,
            @Nullable Transaction transaction,
            @Nullable Stamp snapshot,
            HeldData held) {

        static final Participation NONE = new Participation(null, null, null, HeldData.NONE);
    }
}
