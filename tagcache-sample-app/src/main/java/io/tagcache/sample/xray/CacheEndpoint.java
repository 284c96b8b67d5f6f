package io.tagcache.sample.xray;

import java.util.List;
import java.util.Objects;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Asks this node's {@code tagcache} endpoint over HTTP, as an operator would. */
@Component
public class CacheEndpoint {

    private final RestClient http = RestClient.create();
    private final Environment environment;

    CacheEndpoint(Environment environment) {
        this.environment = environment;
    }

    public Overview overview() {
        return Objects.requireNonNull(http.get().uri(url()).retrieve().body(Overview.class));
    }

    /** An entry has no tags to show if it was evicted a moment ago, or if Redis is down. */
    Entry entry(String cache, String key) {
        ResponseEntity<Entry> answer = http.get()
                .uri(url() + "?cache={cache}&key={key}", cache, key)
                .retrieve()
                .onStatus(status -> status.value() == 404 || status.value() == 503, (request, response) -> {})
                .toEntity(Entry.class);
        return answer.getStatusCode().isError()
                ? new Entry(List.of(), List.of())
                : Objects.requireNonNull(answer.getBody());
    }

    private String url() {
        return "http://127.0.0.1:" + environment.getRequiredProperty("local.server.port") + "/actuator/tagcache";
    }

    public record Overview(Store store, List<Object> nodes) {}

    public record Store(String kind, String state) {}

    public record Entry(List<String> tags, List<String> inheritedTags) {}
}
