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
                && !exposesFields(type)
                && Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type))
                        .filter(method -> !isFromJdk(method.getDeclaringClass()))
                        .noneMatch(method -> Modifier.isFinal(method.getModifiers())
                                && (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0);
    }

    /** A proxy's own fields are empty. Nobody reaches those of the JDK's and Spring's classes from outside. */
    private static boolean exposesFields(Class<?> type) {
        return !isStock(type)
                && (exposesFields(type.getSuperclass())
                        || Arrays.stream(type.getDeclaredFields())
                                .anyMatch(field -> !field.isSynthetic()
                                        && (field.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0));
    }

    /** Returns whether the class is the JDK's or Spring's. */
    public static boolean isStock(Class<?> type) {
        return isFromJdk(type) || type.getName().startsWith("org.springframework.");
    }

    public static boolean isFromJdk(Class<?> type) {
        return type.getName().startsWith("java.");
    }
}
