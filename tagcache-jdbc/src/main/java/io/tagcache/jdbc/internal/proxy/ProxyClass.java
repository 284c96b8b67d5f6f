package io.tagcache.jdbc.internal.proxy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Predicate;
import org.springframework.cglib.proxy.Callback;
import org.springframework.cglib.proxy.Dispatcher;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.cglib.proxy.MethodInterceptor;
import org.springframework.cglib.proxy.NoOp;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.objenesis.instantiator.ObjectInstantiator;

/**
 * A generated class of proxies. Unlike the JDK's, it can extend a pool's own class, and the methods that are of no
 * interest call the target directly, with no reflection or boxing.
 */
final class ProxyClass {

    private static final ClassValue<ProxyClass> OF_ALL_METHODS = new ClassValue<>() {
        @Override
        protected ProxyClass computeValue(Class<?> type) {
            return new ProxyClass(type, method -> true);
        }
    };

    private final ObjectInstantiator<?> instances;

    ProxyClass(Class<?> type, Predicate<Method> handled) {
        Enhancer enhancer = new Enhancer();
        enhancer.setSuperclass(type);
        enhancer.setContextClass(ProxyClass.class);
        enhancer.setClassLoader(ProxyClass.class.getClassLoader());
        enhancer.setUseCache(false);
        String name = ProxyClass.class.getPackageName() + "." + type.getSimpleName() + "$$"
                + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
        enhancer.setNamingPolicy((prefix, source, key, taken) -> name);
        enhancer.setCallbackTypes(new Class<?>[] {NoOp.class, MethodInterceptor.class, Dispatcher.class});
        enhancer.setCallbackFilter(
                method -> !Modifier.isPublic(method.getModifiers()) ? 0 : handled.test(method) ? 1 : 2);
        this.instances = new SpringObjenesis().getInstantiatorOf((Class<?>) enhancer.createClass());
    }

    /** Returns the class whose proxies give all calls to their handler. */
    static ProxyClass of(Class<?> type) {
        return OF_ALL_METHODS.get(type);
    }

    /** Returns whether a proxy can be of this type, and see every call of the methods whose names match. */
    static boolean canExtend(Class<?> type, String methods) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && (type.isInterface()
                        || Arrays.stream(type.getDeclaredConstructors())
                                .anyMatch(it -> !Modifier.isPrivate(it.getModifiers())))
                && Arrays.stream(type.getMethods())
                        .noneMatch(it -> Modifier.isFinal(it.getModifiers())
                                && it.getDeclaringClass() != Object.class
                                && it.getName().matches(methods));
    }

    Object newProxy(Object target, InvocationHandler handler) {
        Factory proxy = (Factory) instances.newInstance();
        proxy.setCallbacks(new Callback[] {
            NoOp.INSTANCE,
            (MethodInterceptor) (self, method, arguments, unused) -> handler.invoke(self, method, arguments),
            (Dispatcher) () -> target
        });
        return proxy;
    }
}
