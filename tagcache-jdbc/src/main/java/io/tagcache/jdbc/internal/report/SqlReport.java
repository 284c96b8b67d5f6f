package io.tagcache.jdbc.internal.report;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.RowChange;
import io.tagcache.jdbc.internal.rules.Tags;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Counts what answers the question why a hit rate is low. When a key is loaded again, the log shows which of its last
 * entry's tags were evicted, and this node's writes show which statements evict tags of that shape.
 */
public final class SqlReport {

    private static final int REMEMBERED_ENTRIES = 4096;
    private static final int REMEMBERED_TAGS = 100;
    private static final int MOST_SHOWN = 50;
    private static final int MOST_FOR_CACHE = 10;

    private final CacheLink link;
    private final LongAdder evictionsOfAll = new LongAdder();
    private final Counts<String> tables = new Counts<>();
    private final Counts<String> wholeTables = new Counts<>();
    private final Counts<Coarse> coarse = new Counts<>();
    private final Counts<Pair> reloadsByTag = new Counts<>();
    private final Counts<Pair> statementsByTag = new Counts<>();
    private final Counts<Unanchored> unanchored = new Counts<>();
    private final AtomicReferenceArray<@Nullable Loaded> lastLoads = new AtomicReferenceArray<>(REMEMBERED_ENTRIES);

    public SqlReport(CacheLink link) {
        this.link = link;
    }

    public long evictionsOfAll() {
        return evictionsOfAll.sum();
    }

    public void evictedEverything(Cause cause) {
        evictionsOfAll.increment();
        coarse.add(new Coarse(cause.statement(), "write", String.valueOf(cause.reason())));
        statementsByTag.add(new Pair(Tags.ALL, cause.statement()));
    }

    public Eviction newEviction() {
        return new Eviction();
    }

    /** Counts a load, given its tags and those of its queries that have a table with no anchor. */
    public void loaded(String cache, String keyId, Collection<String> tags, List<Plan> coarseQueries) {
        for (Plan query : coarseQueries) {
            String reason = String.valueOf(query.problem());
            unanchored.add(new Unanchored(cache, query.shown(), reason));
            if (query.readsAnything()) {
                coarse.add(new Coarse(query.shown(), "read", reason));
            }
        }
        DerivedTags manager = link.get();
        if (manager == null) {
            return;
        }
        List<String> kept = tags.size() <= REMEMBERED_TAGS
                ? List.copyOf(tags)
                : tags.stream().limit(REMEMBERED_TAGS).toList();
        Loaded last = lastLoads.getAndSet(
                keyId.hashCode() & (REMEMBERED_ENTRIES - 1), new Loaded(keyId, kept, manager.position()));
        // A tag that is never evicted shows whether the log still reaches back that far.
        if (last != null && last.keyId.equals(keyId) && !isEvicted(Markers.WATCHED, last, manager)) {
            last.tags.stream()
                    .filter(tag -> isEvicted(tag, last, manager))
                    .map(Tags::shapeOf)
                    .distinct()
                    .forEach(shape -> reloadsByTag.add(new Pair(cache, shape)));
        }
    }

    private static boolean isEvicted(String tag, Loaded since, DerivedTags manager) {
        return !manager.notEvictedSince(tag, since.at);
    }

    public Summary summary() {
        Map<String, OfCache> caches = new TreeMap<>();
        Set<String> names = new HashSet<>();
        reloadsByTag.keys().forEach(key -> names.add(key.first));
        unanchored.keys().forEach(key -> names.add(key.cache));
        names.forEach(cache -> caches.put(cache, summaryOf(cache)));
        return new Summary(
                evictionsOfAll(),
                caches,
                tables.top(
                        table -> true,
                        MOST_SHOWN,
                        (table, count) -> new TableEvictions(table, count, wholeTables.of(table))),
                coarse.top(
                        each -> true,
                        MOST_SHOWN,
                        (each, count) -> new CoarseStatement(each.sql, each.kind, each.reason, count)));
    }

    private OfCache summaryOf(String cache) {
        return new OfCache(
                reloadsByTag.top(
                        key -> key.first.equals(cache),
                        MOST_FOR_CACHE,
                        (key, reloads) -> new EvictingTag(
                                key.second,
                                reloads,
                                statementsByTag.top(
                                        each -> each.first.equals(key.second),
                                        MOST_FOR_CACHE,
                                        (each, count) -> new EvictingStatement(each.second, count)))),
                unanchored.top(
                        query -> query.cache.equals(cache),
                        MOST_FOR_CACHE,
                        (query, loads) -> new UnanchoredQuery(query.sql, query.reason, loads)));
    }

    /** The counts of one eviction, in which a table or a statement's tag counts once however many rows it has. */
    public final class Eviction {

        private final Map<String, Boolean> whole = new HashMap<>(4);
        private final Set<Pair> statements = new HashSet<>();

        private Eviction() {}

        public void add(RowChange change, Cause cause, Set<String> tags) {
            if (!tags.isEmpty()) {
                whole.merge(change.table(), change.isWholeTable(), Boolean::logicalOr);
                tags.forEach(tag -> statements.add(new Pair(Tags.shapeOf(tag), cause.statement())));
            }
        }

        public void end() {
            statements.forEach(statementsByTag::add);
            whole.forEach((table, allRows) -> {
                tables.add(table);
                if (allRows) {
                    wholeTables.add(table);
                }
            });
        }
    }

    private record Pair(String first, String second) {}

    private record Coarse(String sql, String kind, String reason) {}

    private record Unanchored(String cache, String sql, String reason) {}

    private record Loaded(String keyId, List<String> tags, Stamp at) {}

    /** This node's counts since it started, the largest first. */
    public record Summary(
            long evictionsOfAll,
            Map<String, OfCache> caches,
            List<TableEvictions> tables,
            List<CoarseStatement> coarseStatements) {}

    /** What makes one cache miss. */
    public record OfCache(List<EvictingTag> evictedBy, List<UnanchoredQuery> unanchoredQueries) {}

    /** A tag, with a question mark for its key; the sampled loads that followed its eviction; and what evicts it. */
    public record EvictingTag(String tag, long reloads, List<EvictingStatement> statements) {}

    /** A statement of this node's, and how many of its commits evicted a tag. */
    public record EvictingStatement(String sql, long count) {}

    /** A query that depends on a whole table, or on all of them. */
    public record UnanchoredQuery(String sql, String reason, long loads) {}

    /** The commits that changed a watched table, and those of them that evicted all its rows. */
    public record TableEvictions(String table, long evictions, long ofAllRows) {}

    /** A write that evicted all derived tags, or a read that any write evicts. */
    public record CoarseStatement(String sql, String kind, String reason, long count) {}
}
