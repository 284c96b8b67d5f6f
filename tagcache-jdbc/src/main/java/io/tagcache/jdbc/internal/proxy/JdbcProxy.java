package io.tagcache.jdbc.internal.proxy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** What the proxies of all JDBC objects do alike: they pass calls on, and never give out their target unnoticed. */
abstract class JdbcProxy<T extends Wrapper> implements InvocationHandler {

    private static final @Nullable Object[] NO_ARGUMENTS = {};

    final T target;

    JdbcProxy(T target) {
        this.target = target;
    }

    final <P> P proxyAs(Class<P> type) {
        return type.cast(
                Proxy.newProxyInstance(Followed.class.getClassLoader(), new Class<?>[] {type, Followed.class}, this));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public final @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
            throws Throwable {
        @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
        Class<?> owner = method.getDeclaringClass();
        if (owner == Wrapper.class && arguments[0] instanceof Class<?> type) {
            boolean unwraps = method.getName().equals("unwrap");
            if (type.isInstance(proxy)) {
                return unwraps ? proxy : true;
            }
            Object answer = pass(method, arguments);
            if (unwraps) {
                unwrappedAs(type);
            }
            return answer;
        } else if (owner == Object.class && method.getName().equals("equals")) {
            return proxy == arguments[0];
        }
        return handle(proxy, method, arguments);
    }

    abstract @Nullable Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable;

    /** Is told that the application has been given an object that is not followed. */
    abstract void unwrappedAs(Class<?> type);

    final @Nullable Object pass(Method method, @Nullable Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
