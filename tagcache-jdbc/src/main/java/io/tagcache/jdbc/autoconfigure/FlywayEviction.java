package io.tagcache.jdbc.autoconfigure;

import java.util.Set;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;

/** Evicts after migrations that run on a data source of Flyway's own, as with {@code spring.flyway.user}, which is no bean. */
record FlywayEviction(DataSourceFollowing following) implements MethodInterceptor {

    private static final Set<String> EVENTS = Set.of("afterMigrateApplied", "afterMigrateError", "afterClean");

    /** Returns a proxy, since the methods of the interface have other signatures in the Flyway of Boot 4. */
    Callback asCallback() {
        return ProxyFactory.getProxy(Callback.class, this);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) {
        return switch (call.getMethod().getName()) {
            case "supports" ->
                call.getArguments()[0] instanceof Event event
                        && EVENTS.contains(event.getId())
                        && !(call.getArguments()[1] instanceof Context context
                                && following
                                        .source
                                        .proxies()
                                        .isProxy(context.getConfiguration().getDataSource()));
            case "canHandleInTransaction" -> true;
            case "handle" -> {
                following.migrated();
                yield null;
            }
            case "getCallbackName", "toString" -> "tagcache";
            default -> throw new UnsupportedOperationException(call.getMethod().toString());
        };
    }
}
