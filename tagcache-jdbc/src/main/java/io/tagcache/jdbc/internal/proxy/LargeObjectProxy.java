package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.session.StatementTracker;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** A {@code Blob} or {@code Clob}, which on some databases writes to the stored value with no statement. */
final class LargeObjectProxy extends JdbcProxy<Object> {

    private final StatementTracker tracker;

    private LargeObjectProxy(Object target, StatementTracker tracker) {
        super(target);
        this.tracker = tracker;
    }

    /** Only a transaction can write through such an object, so outside one it is left as it is. */
    static @Nullable Object of(@Nullable Object value, StatementTracker tracker) {
        if (value == null || !tracker.isInTransaction()) {
            return value;
        }
        Class<?>[] types = Arrays.stream(ClassUtils.getAllInterfaces(value))
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .toArray(Class<?>[]::new);
        return Proxy.newProxyInstance(value.getClass().getClassLoader(), types, new LargeObjectProxy(value, tracker));
    }

    /** A driver that is given one of its own objects back may need its class. */
    static @Nullable Object targetOf(@Nullable Object value) {
        return value instanceof Proxy && Proxy.getInvocationHandler(value) instanceof LargeObjectProxy handler
                ? handler.target
                : value;
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        boolean writes = method.getName().startsWith("set") || method.getName().equals("truncate");
        return writes ? tracker.changeLargeObject(() -> pass(method, arguments)) : pass(method, arguments);
    }

    @Override
    @Nullable
    Object unwrapped(@Nullable Object driversOwn, Class<?> wanted) {
        return driversOwn;
    }
}
