package io.tagcache.sample.xray;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.sample.news.Blocks;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.beans.BeanUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.stereotype.Component;

/** Calls a method of {@link Blocks}, and finds out what the cache did with the call. */
@Component
public class XRay {

    private final Probe probe;
    private final CacheEndpoint endpoint;

    XRay(Probe probe, CacheEndpoint endpoint) {
        this.probe = probe;
        this.endpoint = endpoint;
    }

    public <T> Block<T> of(String method, Object argument, Supplier<T> call) {
        Probe.Watched<T> watched = probe.watch(call);
        // A method's cache is named after its bean and itself.
        String cache = "blocks." + method;
        return new Block<>(
                watched.value(),
                method + "(" + argument + ")",
                annotationOf(method),
                !watched.heard().loaded().contains(cache),
                watched.millis(),
                endpoint.entry(cache, argument.toString()));
    }

    private static String annotationOf(String name) {
        Method method = Objects.requireNonNull(BeanUtils.findMethodWithMinimalParameters(Blocks.class, name));
        CacheTagged annotation = Objects.requireNonNull(AnnotationUtils.findAnnotation(method, CacheTagged.class));
        String[] tags = annotation.tags();
        if (tags.length == 0) {
            return "@CacheTagged";
        }
        String quoted = '"' + String.join("\",\n  \"", tags) + '"';
        return tags.length == 1 && annotation.ttl().isEmpty()
                ? "@CacheTagged(%s)".formatted(quoted)
                : "@CacheTagged(ttl = \"%s\", tags = {\n  %s})".formatted(annotation.ttl(), quoted);
    }

    /** A block's content, and how it came to be on the page. */
    public record Block<T>(
            T value, String call, String annotation, boolean hit, double millis, CacheEndpoint.Entry entry) {}
}
