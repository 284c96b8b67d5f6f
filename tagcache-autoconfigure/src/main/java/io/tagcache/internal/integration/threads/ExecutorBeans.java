package io.tagcache.internal.integration.threads;

import static io.tagcache.internal.integration.Proxies.isStock;

import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.integration.Proxies;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Carries a load into the tasks that it gives to an executor bean. A task that comes from no load is passed on as it is. An
 * executor has room for one {@code TaskDecorator}, which is the application's, so the bean gets a proxy.
 */
public final class ExecutorBeans implements MethodInterceptor {

    private static final Set<String> TAKING_TASKS =
            Set.of("execute", "submit", "submitCompletable", "submitListenable", "invokeAll", "invokeAny");

    private final Executor executor;

    private ExecutorBeans(Executor executor) {
        this.executor = executor;
    }

    /**
     * Returns what takes the executor's place. That is the executor itself if it starts a thread for each task, which finds
     * its load anyway, or if a proxy could not do all that it does.
     *
     * @param declared the type that its bean is declared with
     */
    public static Object carryingLoads(Executor executor, Class<?> declared) {
        Class<?> type = executor.getClass();
        if (type == ThreadPoolExecutor.class) {
            return poolProxy(executor);
        }
        boolean isSprings = executor instanceof TaskExecutor && !(executor instanceof SimpleAsyncTaskExecutor);
        boolean isNameless = type.isHidden() || (Proxies.isFromJdk(type) && !Modifier.isPublic(type.getModifiers()));
        // The class around a nested one may use its private fields.
        boolean sharesFields = type.getNestHost() != type && !isStock(type) && type.getDeclaredFields().length > 0;
        boolean fits = (Proxies.canExtend(type) && !sharesFields)
                ? isSprings || executor instanceof ThreadPoolExecutor
                : declared.isInterface() && ((isSprings && isStock(type)) || isNameless);
        return fits ? Proxies.around(executor, new ExecutorBeans(executor)) : executor;
    }

    /** No class can be generated in the JDK's package, so the proxy extends a subclass of ours. */
    @SuppressWarnings("serial")
    private static Object poolProxy(Executor pool) {
        ProxyFactory factory = new ProxyFactory();
        factory.setTargetSource(new SingletonTargetSource(pool) {
            @Override
            public Class<?> getTargetClass() {
                return Pool.class;
            }
        });
        factory.setProxyTargetClass(true);
        factory.addAdvice(new ExecutorBeans(pool));
        return factory.getProxy(Pool.class.getClassLoader());
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Load load = CurrentLoad.get();
        @Nullable Object[] arguments = invocation.getArguments();
        Object given = load == null || arguments.length == 0 ? null : arguments[0];
        if (load == null
                || given == null
                || !TAKING_TASKS.contains(invocation.getMethod().getName())) {
            return invocation.proceed();
        }
        Class<?> parameter = invocation.getMethod().getParameterTypes()[0];
        if (parameter == Runnable.class && mayWrap(given)) {
            arguments[0] = new RunnableInLoad(load, (Runnable) given);
        } else if (parameter == Callable.class && mayWrap(given)) {
            arguments[0] = new CallableInLoad(load, (Callable<?>) given);
        } else if (parameter == Collection.class
                && ((Collection<?>) given).stream().allMatch(task -> task instanceof Callable && mayWrap(task))) {
            arguments[0] = ((Collection<?>) given)
                    .stream()
                            .map(task -> new CallableInLoad(load, (Callable<?>) task))
                            .toList();
        } else {
            return invocation.proceed();
        }
        return HandOver.proceed(invocation);
    }

    /** A priority queue, a rejection handler or a subclass may cast tasks to a type of the application's. */
    private boolean mayWrap(Object task) {
        Class<?> type = task.getClass();
        if (task instanceof Comparable) {
            return false;
        } else if (isStock(type) || (type.isHidden() && isStock(type.getInterfaces()[0]))) {
            return true;
        }
        ThreadPoolExecutor pool = executor instanceof ThreadPoolTaskExecutor springs
                ? springs.getThreadPoolExecutor()
                : executor instanceof ThreadPoolExecutor plain ? plain : null;
        return isStock(executor.getClass())
                && (pool == null
                        || (isStock(pool.getRejectedExecutionHandler().getClass())
                                && !(pool.getQueue() instanceof PriorityBlockingQueue)));
    }

    private record RunnableInLoad(Load load, Runnable task) implements Runnable {

        @Override
        public void run() {
            CurrentLoad.runIn(load, task);
        }

        @Override
        public String toString() {
            return task.toString();
        }
    }

    private record CallableInLoad(Load load, Callable<?> task) implements Callable<@Nullable Object> {

        @Override
        public @Nullable Object call() throws Exception {
            return CurrentLoad.<@Nullable Object, Exception>callIn(load, task::call);
        }

        @Override
        public String toString() {
            return task.toString();
        }
    }

    /** The superclass of a plain pool's proxy. It has no instances of its own. */
    public static class Pool extends ThreadPoolExecutor {

        public Pool() {
            super(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>());
        }
    }
}
