package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import reactor.core.scheduler.Schedulers;

/** A method that returns a {@code CompletableFuture}, a {@code CompletionStage} or a {@code Future}. */
final class FutureAdapter extends ReturnAdapter {

    private final boolean mayStartCoroutines;

    FutureAdapter(ResolvableType delivered, boolean mayStartCoroutines) {
        super(delivered, delivered.toClass() == Optional.class);
        this.mayStartCoroutines = mayStartCoroutines;
    }

    @Override
    Object hit(@Nullable Object cached) {
        return CompletableFuture.<@Nullable Object>completedFuture(fromCache(cached));
    }

    @Override
    Object run(AnnotatedCall annotated, DefaultTagCacheManager manager) throws Throwable {
        CallContext call = manager.callers().futureCall();
        CompletableFuture<@Nullable Object> returned = new CompletableFuture<>();
        FutureBody body = new FutureBody();
        CompletableFuture<Outcome> ended =
                annotated.run(call, body).exceptionally(error -> Outcome.failed(CallContext.unwrap(error)));
        // The enclosing load is bound, so that cached calls in the stages that follow become part of it too.
        ended.thenAccept(outcome -> CurrentLoad.runIn(call.enclosingLoad(), () -> deliver(outcome, returned)));
        call.leave(ended);
        if (body.threwOn == Thread.currentThread() && ended.isDone()) {
            // A method that throws, rather than returning a failed future, does so through the cache as well.
            ended.join().get();
        }
        // Cancelling a future does not stop its work, so a call that evicts goes on until that work has ended.
        if (!annotated.evicts()) {
            returned.whenComplete((value, error) -> {
                if (!ended.isDone()) {
                    CancellationException cause = new CancellationException();
                    call.cancel(cause);
                    body.cancellation.complete(Outcome.failed(cause));
                }
            });
        }
        return returned;
    }

    private static void deliver(Outcome outcome, CompletableFuture<@Nullable Object> returned) {
        Throwable error = outcome.error();
        if (error == null) {
            returned.complete(outcome.value());
        } else {
            returned.completeExceptionally(error);
        }
    }

    private static void follow(@Nullable Object future, CompletableFuture<Outcome> outcome) {
        if (future instanceof CompletionStage<?> stage) {
            stage.whenComplete((value, error) ->
                    outcome.complete(error == null ? Outcome.of(value) : Outcome.failed(CallContext.unwrap(error))));
        } else if (future instanceof Future<?> plain && plain.isDone()) {
            outcome.complete(await(plain));
        } else if (future instanceof Future<?> plain) {
            Schedulers.boundedElastic().schedule(() -> outcome.complete(await(plain)));
        } else {
            outcome.complete(Outcome.of(null));
        }
    }

    private static Outcome await(Future<?> future) {
        try {
            return Outcome.of(future.get());
        } catch (InterruptedException ex) {
            Thread.currentThread().interrupt();
            return Outcome.failed(ex);
        } catch (ExecutionException | RuntimeException ex) {
            return Outcome.failed(ex instanceof ExecutionException && ex.getCause() != null ? ex.getCause() : ex);
        }
    }

    /** The body for one call. */
    private final class FutureBody implements MethodBody {

        final CompletableFuture<Outcome> cancellation = new CompletableFuture<>();
        volatile @Nullable Thread threwOn;

        @Override
        public CompletableFuture<Outcome> call(MethodInvocation invocation, @Nullable Load load) {
            CompletableFuture<Outcome> outcome = new CompletableFuture<>();
            if (load != null) {
                load.goAsync(false, mayStartCoroutines);
            }
            try {
                follow(proceed(invocation, load), outcome);
            } catch (Throwable ex) {
                threwOn = Thread.currentThread();
                outcome.complete(Outcome.failed(ex));
            }
            cancellation.thenAccept(outcome::complete);
            return outcome;
        }

        @Override
        public MethodBody detached() {
            return new FutureBody();
        }
    }
}
