package io.tagcache.internal.core;

import io.micrometer.observation.ObservationRegistry;
import io.tagcache.internal.core.scopes.ApplicationScopes;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.springframework.context.ApplicationEventPublisher;
import reactor.util.context.ContextView;

/**
 * What the application provides. The functions are first called after start-up has begun, and often, so they should
 * remember their answers.
 *
 * @param events takes each {@link io.tagcache.TagsEvictedEvent}
 * @param observations takes loads and evictions
 * @param inCallersContext wraps a task, so that on another thread it sees the state that the calling thread and a
 *     subscriber's context have now
 * @param httpStatus gives the HTTP status that an exception stands for, or zero if none is known
 * @param scopes what keeps callers apart
 */
public record ApplicationHooks(
        ApplicationEventPublisher events,
        Supplier<ObservationRegistry> observations,
        BiFunction<Runnable, ContextView, Runnable> inCallersContext,
        ToIntFunction<Throwable> httpStatus,
        ApplicationScopes scopes) {}
