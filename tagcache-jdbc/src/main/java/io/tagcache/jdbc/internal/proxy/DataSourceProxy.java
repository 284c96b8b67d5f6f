package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.tags.SqlTagSource;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Arrays;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ClassUtils;

/** Makes a data source give out followed connections. Its proxy has the same class wherever that can be extended. */
public final class DataSourceProxy implements MethodInterceptor {

    private final SqlTagSource source;
    private final boolean sharesConnection;
    private volatile @Nullable ConnectionProxy shared;

    private DataSourceProxy(SqlTagSource source, boolean sharesConnection) {
        this.source = source;
        this.sharesConnection = sharesConnection;
    }

    /**
     * Returns a proxy of the data source.
     *
     * @param sharesConnection whether it may give out one connection again and again, in the middle of a transaction
     */
    public static DataSource of(DataSource target, SqlTagSource source, boolean sharesConnection) {
        if (target instanceof Followed) {
            return target;
        }
        ProxyFactory factory = new ProxyFactory(target);
        factory.addInterface(Followed.class);
        factory.setProxyTargetClass(canExtend(ClassUtils.getUserClass(target)));
        factory.addAdvice(new DataSourceProxy(source, sharesConnection));
        return (DataSource) factory.getProxy();
    }

    /** Returns the data source behind a proxy of this class, or else the data source itself. */
    public static DataSource targetOf(DataSource dataSource) {
        return dataSource instanceof Followed && AopProxyUtils.getSingletonTarget(dataSource) instanceof DataSource own
                ? own
                : dataSource;
    }

    private static boolean canExtend(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && Arrays.stream(type.getDeclaredConstructors()).anyMatch(it -> !Modifier.isPrivate(it.getModifiers()))
                && Arrays.stream(type.getMethods())
                        .noneMatch(it -> Modifier.isFinal(it.getModifiers())
                                && it.getDeclaringClass() != Object.class
                                && it.getName().matches("getConnection|unwrap|isWrapperFor|close"));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        // A pool knows only its own connections, as in Hikari's evictConnection.
        @Nullable Object[] arguments = invocation.getArguments();
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Connection given
                    && given instanceof Followed
                    && Proxy.getInvocationHandler(given) instanceof ConnectionProxy handler) {
                arguments[i] = handler.target;
            }
        }
        Object result = invocation.proceed();
        if (!(result instanceof Connection connection)
                || result instanceof Followed
                || invocation.getMethod().getReturnType() != Connection.class) {
            return result;
        }
        ConnectionProxy followed = shared;
        if (followed == null || followed.target != connection) {
            followed = new ConnectionProxy(connection, source);
        }
        if (sharesConnection) {
            shared = followed;
        }
        return followed.proxy;
    }
}
