package io.tagcache.internal.integration.threads;

import io.micrometer.context.ThreadLocalAccessor;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import org.jspecify.annotations.Nullable;

/** Lets Micrometer's context propagation carry a load. Its key is the one that a load has in Reactor's context. */
public final class LoadAccessor implements ThreadLocalAccessor<Load> {

    @Override
    public Object key() {
        return Load.class;
    }

    @Override
    @SuppressWarnings("NullAway") // Micrometer marks this with an annotation of its own.
    public @Nullable Load getValue() {
        return CurrentLoad.get();
    }

    @Override
    public void setValue(Load load) {
        CurrentLoad.bind(load);
    }

    /** A context that has no load leaves the thread's alone: the method may be waiting for that very subscriber. */
    @Override
    public void setValue() {}

    @Override
    public void restore() {
        CurrentLoad.bind(null);
    }
}
