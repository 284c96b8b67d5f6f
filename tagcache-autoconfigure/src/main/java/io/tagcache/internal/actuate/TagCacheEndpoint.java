package io.tagcache.internal.actuate;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.store.StoreStatus;
import java.util.Collection;
import java.util.List;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.lang.Nullable;

/**
 * Shows the caches, a tag or an entry, and evicts tags or everything. Tags and keys are query parameters, because servers and
 * firewalls refuse or rewrite slashes, semicolons and dots in a path. They are optional by Spring's {@code Nullable},
 * since Boot 3 does not know JSpecify's.
 */
@Endpoint(id = "tagcache")
public final class TagCacheEndpoint {

    private final DefaultTagCacheManager manager;
    private final CacheSizes sizes;
    private final Inspector inspector;

    public TagCacheEndpoint(DefaultTagCacheManager manager) {
        this.manager = manager;
        this.sizes = new CacheSizes(manager);
        this.inspector = new Inspector(manager.store());
    }

    /** Gives the overview, or a tag, or the entry that has a key in a cache. */
    @ReadOperation
    public WebEndpointResponse<OperationResponseBody> read(
            @Nullable String tag, @Nullable String cache, @Nullable String key) {
        if (tag == null && cache == null && key == null) {
            return new WebEndpointResponse<>(Overview.of(manager, sizes));
        } else if (tag != null && cache == null && key == null) {
            return unlessInOutage(new WebEndpointResponse<>(inspector.tag(tag)));
        } else if (tag == null && cache != null) {
            return unlessInOutage(explain(new EntryName(cache, key == null ? "" : key)));
        }
        return problem(STATUS_BAD_REQUEST, "Give a tag, or a cache and a key, or nothing for the overview", List.of());
    }

    /**
     * Gives the state of each data source's journal, with the SQL that installs it and the SQL that removes it.
     *
     * @param what must be {@code journal}
     */
    @ReadOperation
    public WebEndpointResponse<OperationResponseBody> journal(@Selector String what) {
        TagSource source = manager.derivedTags().source();
        if (!what.equals("journal") || source == null) {
            return problem(STATUS_NOT_FOUND, "There is only /journal, and that needs tagcache-jdbc", List.of());
        }
        return new WebEndpointResponse<>(new Journals(source.journalReports()));
    }

    private WebEndpointResponse<OperationResponseBody> explain(EntryName name) {
        List<Inspector.Entry> found = inspector.entries(name);
        if (found.size() == 1) {
            return new WebEndpointResponse<>(found.get(0));
        } else if (found.isEmpty()) {
            ShownEviction eviction = inspector.evictionOf(name).orElse(null);
            String message =
                    eviction == null ? "The cache has no entry with that key" : "The entry with that key was evicted";
            return new WebEndpointResponse<>(
                    new Problem(
                            message + "; these are some of the cache's keys",
                            inspector.someKeys(name.cache()),
                            eviction),
                    STATUS_NOT_FOUND);
        }
        return problem(
                STATUS_BAD_REQUEST,
                "Keys of several types or scopes read like that; give one of these",
                found.stream().map(Inspector.Entry::key).toList());
    }

    /** The store finds nothing in an outage, which must not pass for an answer. */
    private WebEndpointResponse<OperationResponseBody> unlessInOutage(
            WebEndpointResponse<OperationResponseBody> answer) {
        String outage = manager.store().status().outage();
        return outage == null
                ? answer
                : problem(STATUS_SERVICE_UNAVAILABLE, "Redis is unavailable: " + outage, List.of());
    }

    /**
     * Evicts tags on every node.
     *
     * @param tag a tag, or a list if the parameter is repeated. Boot would join a list with commas to make a {@code
     *     String}, and split a tag at its commas to make a {@code List}.
     */
    @DeleteOperation
    public Evicted evict(Object tag) {
        List<String> tags = tag instanceof Collection<?> several
                ? several.stream().map(String::valueOf).toList()
                : List.of(tag.toString());
        manager.evictTags(tags);
        return new Evicted(tags, isDelivered());
    }

    /**
     * Empties every cache on every node. It has a path of its own, so that a request that forgets its tag does not.
     *
     * @param what must be {@code all}
     */
    @DeleteOperation
    public WebEndpointResponse<OperationResponseBody> clear(@Selector String what) {
        if (!what.equals("all")) {
            return problem(STATUS_BAD_REQUEST, "Delete /all to empty every cache, or give a tag as ?tag=", List.of());
        }
        manager.clearAll();
        return new WebEndpointResponse<>(new Cleared(isDelivered()));
    }

    private boolean isDelivered() {
        StoreStatus status = manager.store().status();
        return status.outage() == null && status.undelivered() == 0;
    }

    private static WebEndpointResponse<OperationResponseBody> problem(int status, String message, List<String> keys) {
        return new WebEndpointResponse<>(new Problem(message, keys, null), status);
    }

    /** The journal of each data source. */
    public record Journals(List<?> dataSources) implements OperationResponseBody {}

    /** Evicted tags. Until they are delivered to Redis, they are evicted on this node only. */
    public record Evicted(List<String> tags, boolean delivered) implements OperationResponseBody {}

    /** Every cache is empty. Until that is delivered to Redis, it holds on this node only. */
    public record Cleared(boolean delivered) implements OperationResponseBody {}

    /** Why there is no answer, keys to try instead, and what evicted the entry if the log knows. */
    public record Problem(
            String message,
            List<String> keys,
            @org.jspecify.annotations.Nullable ShownEviction evictedBy) implements OperationResponseBody {}
}
