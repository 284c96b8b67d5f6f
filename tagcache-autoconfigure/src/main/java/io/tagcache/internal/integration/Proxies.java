package io.tagcache.internal.integration;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ReflectionUtils;

/** Puts advice around objects of other libraries, which have no hook of their own for it. */
public final class Proxies {

    private Proxies() {}

    /** Returns a proxy that has the object's class if it can, and else its interfaces. */
    public static Object around(Object target, MethodInterceptor advice) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(canExtend(target.getClass()));
        factory.addAdvice(advice);
        return factory.getProxy(target.getClass().getClassLoader());
    }

    /** Returns whether a subclass can be made that passes on every use of an instance. */
    public static boolean canExtend(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !isFromJdk(type)
                && Arrays.stream(type.getFields()).allMatch(field -> Modifier.isStatic(field.getModifiers()))
                && Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type))
                        .filter(method -> !isFromJdk(method.getDeclaringClass()))
                        .noneMatch(method -> Modifier.isFinal(method.getModifiers())
                                && (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0);
    }

    public static boolean isFromJdk(Class<?> type) {
        return type.getName().startsWith("java.");
    }
}
