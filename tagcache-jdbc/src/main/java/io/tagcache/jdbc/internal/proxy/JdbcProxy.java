package io.tagcache.jdbc.internal.proxy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** What the proxies of all JDBC objects do alike: they pass calls on, and never give out their target unnoticed. */
abstract class JdbcProxy<T> implements InvocationHandler {

    private static final @Nullable Object[] NO_ARGUMENTS = {};

    final T target;

    JdbcProxy(T target) {
        this.target = target;
    }

    final <P> P proxyAs(Class<P> type) {
        return type.cast(
                type.isInterface()
                        ? Proxy.newProxyInstance(JdbcProxy.class.getClassLoader(), new Class<?>[] {type}, this)
                        : ProxyClass.of(type).newProxy(target, this));
    }

    /** Unwrapping a proxy to its handler's class gives the handler, which is how one proxy finds another beneath it. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public final @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
            throws Throwable {
        @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
        String name = method.getName();
        if (arguments.length == 1 && arguments[0] instanceof Class<?> type) {
            Object own = type.isInstance(proxy) ? proxy : type.isInstance(this) ? this : null;
            if (name.equals("isWrapperFor") && own != null) {
                return true;
            } else if (name.equals("unwrap")) {
                return own != null ? own : unwrapped(pass(method, arguments), type);
            }
        } else if (arguments.length == 1 && name.equals("equals")) {
            return proxy == arguments[0];
        }
        return handle(proxy, method, arguments);
    }

    abstract @Nullable Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable;

    /** Takes an object of the driver's that the application has asked for, and returns what the application gets. */
    abstract @Nullable Object unwrapped(@Nullable Object driversOwn, Class<?> wanted);

    final @Nullable Object pass(Method method, @Nullable Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
