package io.tagcache.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.connection.RedisErrors;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Runs callers' operations and the node's chores over the link while that may be used, and keeps their failures from them. */
final class RedisAccess {

    private static final Log logger = LogFactory.getLog(RedisStore.class);

    private final CircuitBreaker breaker;
    private final BooleanSupplier primariesConfirmed;
    private final AtomicBoolean warnedFull = new AtomicBoolean();

    RedisAccess(CircuitBreaker breaker, BooleanSupplier primariesConfirmed) {
        this.breaker = breaker;
        this.primariesConfirmed = primariesConfirmed;
    }

    /**
     * Returns null while calls must bypass Redis. That includes the time while the check of the primaries is overdue,
     * when a call could reach a server that has missed evictions in a failover.
     */
    @Nullable
    LogReader forCalls() {
        return primariesConfirmed.getAsBoolean() ? breaker.forReads() : null;
    }

    <T> CompletableFuture<T> attempt(Function<LogReader, CompletableFuture<T>> operation, T ifUnavailable) {
        LogReader log = forCalls();
        if (log == null) {
            return completedFuture(ifUnavailable);
        }
        return operation.apply(log).exceptionally(error -> {
            logFailure(error);
            return ifUnavailable;
        });
    }

    void ifConnected(Consumer<Pipeline> chore) {
        withLog(log -> chore.accept(log.pipeline()));
    }

    void withLog(Consumer<LogReader> chore) {
        LogReader log = breaker.forReads();
        if (log != null) {
            run(() -> chore.accept(log));
        }
    }

    void run(Runnable chore) {
        try {
            chore.run();
        } catch (CompletionException e) {
            logFailure(e);
        }
    }

    /** Logs a failed request. An error that breaks the link is left to the {@link Reconnector}, which logs it once. */
    private void logFailure(Throwable error) {
        if (RedisErrors.isFull(error) && !warnedFull.getAndSet(true)) {
            logger.warn("Redis is full, so new values are not cached; hits and evictions go on."
                    + " Raise its maxmemory, or give it a maxmemory-policy other than noeviction");
        } else if (logger.isDebugEnabled()) {
            logger.debug("A request to Redis failed: " + RedisErrors.explain(error));
        }
    }
}
