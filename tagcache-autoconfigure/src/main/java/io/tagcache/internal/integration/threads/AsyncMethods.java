package io.tagcache.internal.integration.threads;

import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.aop.support.DefaultPointcutAdvisor;

/** Carries a load into {@code @Async} methods, on any executor. The invocation is what crosses to the other thread. */
public final class AsyncMethods {

    private static final String ATTRIBUTE = Load.class.getName();
    private static final MethodInterceptor BEFORE = AsyncMethods::capture;
    private static final MethodInterceptor AFTER = AsyncMethods::restore;

    private AsyncMethods() {}

    /** Puts advice on both sides of Spring's, if the proxy has that. */
    public static void carryLoadsIn(Advised proxy) {
        Advisor[] advisors = proxy.getAdvisors();
        for (int i = advisors.length - 1; i >= 0 && !proxy.isFrozen(); i--) {
            if (advisors[i] instanceof PointcutAdvisor async
                    && async.getAdvice() instanceof AsyncExecutionInterceptor
                    && proxy.indexOf(BEFORE) < 0) {
                proxy.addAdvisor(i + 1, new DefaultPointcutAdvisor(async.getPointcut(), AFTER));
                proxy.addAdvisor(i, new DefaultPointcutAdvisor(async.getPointcut(), BEFORE));
            }
        }
    }

    private static @Nullable Object capture(MethodInvocation invocation) throws Throwable {
        Load load = CurrentLoad.get();
        if (load == null) {
            return invocation.proceed();
        }
        ((ProxyMethodInvocation) invocation).setUserAttribute(ATTRIBUTE, load);
        return HandOver.proceed(invocation);
    }

    private static @Nullable Object restore(MethodInvocation invocation) throws Throwable {
        return ((ProxyMethodInvocation) invocation).getUserAttribute(ATTRIBUTE) instanceof Load load
                ? CurrentLoad.<@Nullable Object, Throwable>callIn(load, invocation::proceed)
                : invocation.proceed();
    }
}
