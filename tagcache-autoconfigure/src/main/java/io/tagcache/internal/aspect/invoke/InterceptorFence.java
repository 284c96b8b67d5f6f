package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.InterceptedCall;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.util.function.SingletonSupplier;

/** The advice just outside a caching interceptor that tagcache does not replace. It makes each call an {@link InterceptedCall}. */
public final class InterceptorFence implements MethodInterceptor {

    /** The advice just inside that interceptor. */
    public static final MethodInterceptor INSIDE = invocation -> InterceptedCall.runMethod(invocation::proceed);

    private final AbstractCacheInvoker interceptor;
    private final SingletonSupplier<DefaultTagCacheManager> manager;
    private final Map<Method, ProblemLog> problems = new ConcurrentHashMap<>();

    /** Asks for the manager at the first call. */
    public InterceptorFence(AbstractCacheInvoker interceptor, Supplier<DefaultTagCacheManager> manager) {
        this.interceptor = interceptor;
        this.manager = SingletonSupplier.of(manager);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        return manager.obtain()
                .interceptedCall(refusal -> problems.computeIfAbsent(
                                invocation.getMethod(), method -> new ProblemLog(method.toString(), null))
                        .refused(refusal, interceptor))
                .intercept(invocation::proceed);
    }
}
