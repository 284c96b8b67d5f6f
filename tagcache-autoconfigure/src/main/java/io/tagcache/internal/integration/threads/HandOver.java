package io.tagcache.internal.integration.threads;

import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Hands over a task that carries its load. Its frame on the stack says that what a decorator reads meanwhile is only being
 * passed on, and that the load will hear of it if the task reads it too.
 */
public final class HandOver {

    private HandOver() {}

    static @Nullable Object proceed(MethodInvocation invocation) throws Throwable {
        return invocation.proceed();
    }
}
