package io.tagcache.internal.aspect.invoke;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.SimpleCacheErrorHandler;

/** What goes wrong in the calls of one method without failing them. Each kind is logged once. */
public final class ProblemLog {

    private static final Log logger = LogFactory.getLog(ProblemLog.class);
    private static final long PAUSE = Duration.ofMinutes(1).toNanos();

    private final String method;
    private final @Nullable CacheErrorHandler handler;
    private final Set<String> reported = ConcurrentHashMap.newKeySet();
    private final AtomicLong nextFailure = new AtomicLong(System.nanoTime());

    /** The handler is the application's own, for Spring's annotations. It fails the call if it throws. */
    public ProblemLog(String method, @Nullable CacheErrorHandler handler) {
        this.method = method;
        this.handler = handler;
    }

    void unreliableKey(RuntimeException cause, Operation.Kind kind, Cache cache, @Nullable Object key) {
        warn("has a call that bypasses the cache", cause.getMessage());
        if (handler != null && key != null) {
            switch (kind) {
                case READ -> handler.handleCacheGetError(cause, cache, key);
                case PUT -> handler.handleCachePutError(cause, cache, key, null);
                default -> handler.handleCacheEvictError(cause, cache, key);
            }
        }
    }

    void unstorable(RuntimeException cause, Cache cache, @Nullable Object key, @Nullable Object value) {
        warn("returned a value that is not cached", cause.getMessage());
        if (handler != null && key != null) {
            handler.handleCachePutError(cause, cache, key, value);
        }
    }

    /** Another manager's cache failed to evict, which fails the call unless the handler says otherwise. */
    void notEvicted(RuntimeException cause, Cache cache, @Nullable Object key) {
        if (handler == null) {
            throw cause;
        } else if (key == null) {
            handler.handleCacheClearError(cause, cache);
        } else {
            handler.handleCacheEvictError(cause, cache, key);
        }
    }

    /** A key or value of another library's interceptor was refused. */
    void refused(RuntimeException refusal, AbstractCacheInvoker interceptor) {
        warn("has a call that is not cached", refusal.getMessage());
        // The interceptor passes it to the application's own handler. Spring's default one would fail the call.
        if (interceptor.getErrorHandler().getClass() != SimpleCacheErrorHandler.class) {
            throw refusal;
        }
    }

    void noTags() {
        warn(
                "has a result with no tag, so no write will evict it",
                "It made no query through a followed data source. Name its tags, or give it a ttl for which it may be stale.");
    }

    void failedTag(RuntimeException cause) {
        warn("has a result that is not cached, since nothing could evict it", cause.getMessage());
    }

    void keyChanged() {
        warn(
                "ran later or on another thread, where its key or scope came out differently, so the result is not cached",
                "Do not change arguments after the call. If either reads a ThreadLocal, carry it over with a TaskDecorator bean"
                        + " or with Micrometer's context propagation.");
    }

    /** The method failed and no caller hears of it. That may come and go, so it is logged up to once a minute. */
    void hiddenFailure(String consequence, Throwable cause) {
        long due = nextFailure.get();
        long now = System.nanoTime();
        if (now - due >= 0 && nextFailure.compareAndSet(due, now + PAUSE)) {
            logger.warn(method + " failed; " + consequence, cause);
        }
    }

    void warn(String problem, @Nullable String detail) {
        if (reported.add(problem)) {
            logger.warn(method + " " + problem + " (logged once). " + detail);
        }
    }
}
