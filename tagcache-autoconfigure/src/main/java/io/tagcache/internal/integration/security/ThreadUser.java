package io.tagcache.internal.integration.security;

import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.scopes.ScopeSource;
import io.tagcache.internal.integration.Proxies;
import io.tagcache.internal.integration.threads.HandOver;
import io.tagcache.internal.integration.threads.ThreadContexts;
import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

/** The advice around a {@link SecurityContextHolderStrategy}, which tells the load on the thread that it has read the user. */
public final class ThreadUser implements MethodInterceptor {

    /** The user in {@link SecurityContextHolder}. */
    public static final ScopeSource OF_HOLDER = new ScopeSource("the signed-in user", ThreadUser::inHolder);

    /** What these read, they put in a key or pass on together with the load. */
    private static final Set<String> ACCOUNTED_FOR = Set.of(
            ScopeSource.class.getName(),
            "io.tagcache.internal.aspect.expression.AmbientPart",
            HandOver.class.getName(),
            ThreadContexts.class.getName(),
            "org.springframework.security.core.context.SecurityContextHolderThreadLocalAccessor");

    /** The frames between this advice and the code that asked for the context. */
    private static final Set<String> PLUMBING = Set.of(
            ThreadUser.class.getName(), "org.springframework.aop.", "jdk.proxy", SecurityContextHolder.class.getName());

    private static volatile @Nullable Watched holder;

    private final String name;

    private ThreadUser(String name) {
        this.name = name;
    }

    /** Watches the holder's strategy, unless that is so already. An application may replace it at any time. */
    public static Watched watchHolder() {
        Watched known = holder;
        return known != null && known.isInHolder() ? known : rewatchHolder();
    }

    private static synchronized Watched rewatchHolder() {
        Watched known = holder;
        if (known == null || !known.isInHolder()) {
            known = watch(SecurityContextHolder.getContextHolderStrategy(), OF_HOLDER.name());
            SecurityContextHolder.setContextHolderStrategy(known.proxy);
            holder = known;
        }
        return known;
    }

    private static @Nullable Object inHolder() {
        return watchHolder().user();
    }

    /** Watches a strategy that is a bean, which Spring Security's own components then use in place of the holder's. */
    public static Watched watch(SecurityContextHolderStrategy strategy, String name) {
        return new Watched(strategy, (SecurityContextHolderStrategy) Proxies.around(strategy, new ThreadUser(name)));
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object result = invocation.proceed();
        Load load = result == null ? null : CurrentLoad.get();
        if (load != null && result instanceof SecurityContext context) {
            if (invocation.getMethod().getName().equals("getContext") && isReadByTheMethod()) {
                report(load, name, context);
            }
        } else if (load != null && result instanceof Supplier<?> deferred && isReadByTheMethod()) {
            return (Supplier<SecurityContext>) () -> {
                SecurityContext context = (SecurityContext) deferred.get();
                report(load, name, context);
                return context;
            };
        }
        return result;
    }

    static void report(Load load, String name, @Nullable SecurityContext context) {
        Object user;
        try {
            user = Users.idOf(context);
        } catch (RuntimeException unreadable) {
            // The method's read must not fail. A key that equals no other shares nothing.
            user = UUID.randomUUID();
        }
        load.readUnder(name, user, null, false);
    }

    private static boolean isReadByTheMethod() {
        return StackWalker.getInstance().walk(ThreadUser::isReadByTheMethod);
    }

    /** Looks down the stack as far as where the load was put on the thread. */
    private static boolean isReadByTheMethod(Stream<StackFrame> stack) {
        boolean first = true;
        for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
            StackFrame frame = frames.next();
            String type = frame.getClassName();
            if (type.equals(Load.class.getName())) {
                break;
            } else if (ACCOUNTED_FOR.contains(type)
                    || frame.getMethodName().equals("resolveCurrentTenantIdentifier")
                    || (first && savesThreadsOwnContext(frame))) {
                return false;
            }
            first &= type.contains("$$SpringCGLIB") || PLUMBING.stream().anyMatch(type::startsWith);
        }
        return true;
    }

    /** Such a task only looks at its worker's context in order to put it back afterwards. */
    private static boolean savesThreadsOwnContext(StackFrame frame) {
        return frame.getClassName().startsWith("org.springframework.security.concurrent.DelegatingSecurityContext")
                && (frame.getMethodName().equals("run") || frame.getMethodName().equals("call"));
    }

    /**
     * A strategy that is being watched.
     *
     * @param strategy the strategy itself
     * @param proxy what the application uses in its place
     */
    public record Watched(SecurityContextHolderStrategy strategy, SecurityContextHolderStrategy proxy) {

        /** Returns what stands for this thread's user in a key. */
        public @Nullable Object user() {
            return Users.idOf(strategy.getContext());
        }

        @SuppressWarnings("ReferenceEquality")
        private boolean isInHolder() {
            return SecurityContextHolder.getContextHolderStrategy() == proxy;
        }
    }
}
