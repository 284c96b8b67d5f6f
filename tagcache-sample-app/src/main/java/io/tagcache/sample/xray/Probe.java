package io.tagcache.sample.xray;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.tagcache.TagsEvictedEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Hears what the cache does on the calling thread: each load is an observation, and each eviction an event. */
@Component
public class Probe implements ObservationHandler<Observation.Context> {

    private static final ThreadLocal<@Nullable Heard> HEARD = new ThreadLocal<>();

    /** Runs the action, and returns the tags that it evicted. */
    public List<String> evictedBy(Runnable action) {
        return watch(() -> {
                    action.run();
                    return true;
                })
                .heard()
                .evicted();
    }

    <T> Watched<T> watch(Supplier<T> call) {
        Heard heard = new Heard(new ArrayList<>(), new ArrayList<>());
        HEARD.set(heard);
        try {
            long start = System.nanoTime();
            T value = call.get();
            return new Watched<>(value, (System.nanoTime() - start) / 1e6, heard);
        } finally {
            HEARD.remove();
        }
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return "tagcache.load".equals(context.getName());
    }

    @Override
    public void onStart(Observation.Context context) {
        Heard heard = HEARD.get();
        KeyValue cache = context.getLowCardinalityKeyValue("cache");
        if (heard != null && cache != null) {
            heard.loaded().add(cache.getValue());
        }
    }

    @EventListener
    void onEviction(TagsEvictedEvent event) {
        Heard heard = HEARD.get();
        if (heard != null) {
            heard.evicted().addAll(event.tags());
        }
    }

    record Heard(List<String> loaded, List<String> evicted) {}

    record Watched<T>(T value, double millis, Heard heard) {}
}
