package io.tagcache.compatibility.recipes;

import io.tagcache.TagsEvictedEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.TaskScheduler;

record CdnPurger(Cdn cdn, TaskScheduler scheduler, Duration slowestResponse) {

    /** Your client for the CDN's API. */
    interface Cdn {
        void purge(List<String> keys);
    }

    @EventListener
    void purge(TagsEvictedEvent event) {
        List<String> keys = SurrogateKeyFilter.keysOf(event.tags());
        scheduler.schedule(() -> cdn.purge(keys), Instant.now());
        // A response that was made before the write may reach the CDN after the first purge.
        scheduler.schedule(() -> cdn.purge(keys), Instant.now().plus(slowestResponse));
    }
}
