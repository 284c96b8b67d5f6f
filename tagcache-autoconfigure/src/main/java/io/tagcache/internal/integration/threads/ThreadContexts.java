package io.tagcache.internal.integration.threads;

import io.micrometer.context.ContextSnapshotFactory;
import java.util.function.BiFunction;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import reactor.util.context.ContextView;

/** Carries a caller's context to another thread, with every {@link TaskDecorator} bean and Micrometer's context propagation. */
public final class ThreadContexts implements BiFunction<Runnable, ContextView, Runnable> {

    private static final boolean MICROMETER =
            ClassUtils.isPresent("io.micrometer.context.ContextSnapshotFactory", ThreadContexts.class.getClassLoader());

    private final SingletonSupplier<TaskDecorator> decorators;

    public ThreadContexts(ApplicationContext context) {
        this.decorators = SingletonSupplier.of(() -> new CompositeTaskDecorator(
                context.getBeanProvider(TaskDecorator.class).orderedStream().toList()));
    }

    @Override
    public Runnable apply(Runnable task, ContextView subscriber) {
        return decorators.obtain().decorate(MICROMETER ? Snapshots.wrap(task, subscriber) : task);
    }

    /** It is a class of its own, since the library is optional. */
    private static final class Snapshots {

        private static final ContextSnapshotFactory FACTORY =
                ContextSnapshotFactory.builder().build();

        private Snapshots() {}

        static Runnable wrap(Runnable task, ContextView subscriber) {
            return FACTORY.captureAll(subscriber).wrap(task);
        }
    }
}
