package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.InterceptedCall;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.Load;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheInterceptor;

/**
 * Runs Spring's interceptor for a method whose caches are not tagcache's own. They may be decorators of tagcache's, so the
 * call is an {@link InterceptedCall}. If it turns out to read another manager's, no tag could evict what is built from it.
 */
public final class SpringFence implements MethodInterceptor {

    private final CacheInterceptor interceptor;
    private final Supplier<@Nullable DefaultTagCacheManager> manager;
    private final boolean blocking;
    private final boolean reads;
    private final boolean puts;
    private final ProblemLog problems;
    private final Doubt anotherManager;

    /**
     * Creates the fence of one method.
     *
     * @param manager gives null until the manager exists
     * @param reads whether the method has {@code @Cacheable}
     * @param puts whether it has {@code @CachePut}
     */
    public SpringFence(
            String method,
            ReturnAdapter adapter,
            boolean reads,
            boolean puts,
            CacheInterceptor interceptor,
            Supplier<@Nullable DefaultTagCacheManager> manager) {
        this.interceptor = interceptor;
        this.manager = manager;
        this.blocking = adapter.isBlocking();
        this.reads = reads;
        this.puts = puts;
        this.problems = new ProblemLog(method, null);
        this.anotherManager = new Doubt(
                "It called " + method + ", which another cache manager caches, so what that read is not known.",
                "Let tagcache cache that method too, or give this one a ttl for which it may be stale.",
                Doubt.Excuse.TTL);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        DefaultTagCacheManager caches = manager.get();
        if (caches == null) {
            return interceptor.invoke(invocation);
        }
        boolean derives = caches.derivedTags().source() != null;
        InterceptedCall call = caches.interceptedCall(refusal -> problems.refused(refusal, interceptor));
        if (!blocking) {
            call.expectLatePut();
        }
        try {
            return call.intercept(() -> interceptor.invoke(new Inside(invocation, call, puts && derives)));
        } finally {
            Load enclosing = derives && reads && !call.hasRead() ? CurrentLoad.ofCaller() : null;
            if (enclosing != null) {
                enclosing.doubt(anotherManager);
            }
        }
    }

    /** The invocation as the interceptor sees it. The method runs as a load only if tagcache may store its result. */
    private final class Inside implements MethodInvocation {

        private final MethodInvocation invocation;
        private final InterceptedCall call;
        private final boolean mayPut;

        Inside(MethodInvocation invocation, InterceptedCall call, boolean mayPut) {
            this.invocation = invocation;
            this.call = call;
            this.mayPut = mayPut;
        }

        @Override
        public @Nullable Object proceed() throws Throwable {
            return blocking && (mayPut || call.hasMissed())
                    ? InterceptedCall.runMethod(invocation::proceed)
                    : InterceptedCall.runOutside(invocation::proceed);
        }

        @Override
        public Method getMethod() {
            return invocation.getMethod();
        }

        @Override
        public Object[] getArguments() {
            return invocation.getArguments();
        }

        @Override
        public @Nullable Object getThis() {
            return invocation.getThis();
        }

        @Override
        public AccessibleObject getStaticPart() {
            return invocation.getStaticPart();
        }
    }
}
