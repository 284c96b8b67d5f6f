package io.tagcache.jdbc.internal.writes;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.link.OlderNodes;
import io.tagcache.jdbc.internal.link.WatchList;
import io.tagcache.jdbc.internal.report.Cause;
import io.tagcache.jdbc.internal.report.SqlReport;
import io.tagcache.jdbc.internal.rules.NewRows;
import io.tagcache.jdbc.internal.rules.RowChange;
import io.tagcache.jdbc.internal.rules.Tags;
import io.tagcache.jdbc.internal.rules.Watches;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns changes into intents before their commit, and into an eviction after it. What nobody watches needs neither. */
public final class Invalidator {

    private final CacheLink link;
    private final WatchList watchList;
    private final OlderNodes olderNodes;
    private final SqlReport report;

    /**
     * Stands in for the intents of writes to tables that were not watched when they began. If this node dies, it evicts
     * the entries of the watches that may have been declared while such a write was under way.
     */
    private volatile @Nullable Intent standing;

    private volatile boolean stopped;

    public Invalidator(CacheLink link, WatchList watchList, OlderNodes olderNodes, SqlReport report) {
        this.link = link;
        this.watchList = watchList;
        this.olderNodes = olderNodes;
        this.report = report;
    }

    /** Returns what is watched, as far as a statement that is about to run can know. */
    public Watches watches() {
        return watchList.known();
    }

    /** Sends an intent for the tables that the changes reach, less the tags that are intended already. */
    void intend(Changes changes, Set<String> intended, List<Intent> intents) {
        DerivedTags cache = link.get();
        if (cache == null) {
            return;
        }
        Watches watches = stopped || olderNodes.arePresent() ? Watches.ALL : watches();
        Set<String> tables = changes.tables();
        List<String> tags =
                tableTags(changes, watches).stream().filter(intended::add).toList();
        if (!tags.isEmpty()) {
            intents.add(cache.intend(tags));
        }
        if (tables == null ? watches.isEmpty() : !tables.stream().allMatch(watches::watchesTable)) {
            CompletableFuture<?> recorded = standingIntent(cache).recorded();
            if (!recorded.isDone()) {
                intents.add(new Intent(recorded, () -> {}));
            }
        }
    }

    private Intent standingIntent(DerivedTags cache) {
        Intent open = standing;
        if (open != null) {
            return open;
        }
        synchronized (this) {
            if (standing == null && !stopped) {
                standing = cache.intendForLong(Markers.WATCHED_LATELY);
            }
            return standing == null ? Intent.NONE : standing;
        }
    }

    public void start() {
        stopped = false;
    }

    /** Withdraws the standing intent. Later writes have their own. */
    public synchronized void stop() {
        stopped = true;
        if (standing != null) {
            standing.close();
            standing = null;
        }
    }

    /** Returns tags that cover the changes without naming rows, so that many transactions can share one intent. */
    private Set<String> tableTags(Changes changes, Watches watches) {
        Set<String> tables = changes.tables();
        Set<String> tags = new LinkedHashSet<>();
        if (changes.changesSchema()) {
            tags.addAll(List.of(Tags.SCHEMA, Tags.ALL));
        } else if (tables == null && !watches.isEmpty()) {
            tags.add(Tags.ALL);
        } else if (tables != null) {
            for (String table : tables) {
                if (watches.watchesTable(table)) {
                    tags.addAll(Tags.evictingTable(table));
                }
                if (olderNodes.arePresent()) {
                    tags.addAll(Tags.forReleasedNodes(RowChange.ofTable(table)));
                }
            }
        }
        return tags;
    }

    /** Returns the tags to evict for changes that may have been committed by now, and counts them. */
    @SuppressWarnings("ReferenceEquality")
    private List<String> tagsOf(Changes changes) {
        Watches watches = watchList.current();
        // In an outage, it is not known who is a member either.
        boolean forOlderNodes = watches == Watches.ALL || olderNodes.arePresent();
        Cause anything = changes.causeOfAnything();
        if (anything != null) {
            Set<String> tags = tableTags(changes, forOlderNodes ? Watches.ALL : watches);
            if (!tags.isEmpty() && changes.countOnce()) {
                report.evictedEverything(anything);
            }
            return List.copyOf(tags);
        } else if (watches.isEmpty() && !forOlderNodes) {
            return List.of();
        }
        Set<String> tags = new LinkedHashSet<>();
        SqlReport.Eviction counted = report.newEviction();
        NewRows inserted = new NewRows();
        changes.forEach((change, cause) -> inserted.add(change));
        changes.forEach((change, cause) -> {
            Set<String> ofChange = Tags.tagsOf(change, watches, inserted);
            tags.addAll(ofChange);
            counted.add(change, cause, ofChange);
            if (forOlderNodes) {
                tags.addAll(Tags.forReleasedNodes(change));
            }
        });
        counted.end();
        return List.copyOf(tags);
    }

    /** Evicts changes that may have been committed, waits for that, and closes the intents. */
    void evict(Changes changes, List<Intent> intents, boolean mayLandLater, @Nullable Images images) {
        DerivedTags cache = connected(changes);
        if (cache == null) {
            intents.forEach(Intent::close);
            return;
        }
        // The intents are closed last, since the checks that follow may evict more.
        try {
            List<String> tags = tagsOf(changes);
            if (images == null) {
                cache.evict(tags, mayLandLater);
            } else if (!cache.evictUnrivalled(
                    tags.isEmpty() ? List.of(Markers.NO_CHANGE) : tags, mayLandLater, images.rowTags, images.since)) {
                // A rival's eviction that is logged after this one follows the commit, and so covers it.
                cache.evict(List.copyOf(tableTags(changes, watchList.current())), mayLandLater);
            }
            checkSchema(changes, cache);
        } finally {
            intents.forEach(Intent::close);
        }
    }

    /** Does the same, but leaves it to Spring's transaction if that is committing. */
    void evictAtCommit(
            Changes changes,
            List<Intent> intents,
            boolean mayLandLater,
            @Nullable Consumer<Collection<String>> receipt) {
        DerivedTags cache = link.get();
        if (cache == null || changes.isEmpty() || changes.changesSchema()) {
            evict(changes, intents, mayLandLater, null);
            return;
        }
        List<String> tags = tagsOf(changes);
        List<Intent> closing = new ArrayList<>(intents);
        closing.add(0, new Intent(Intent.NONE.recorded(), () -> checkSchema(changes, cache)));
        if (receipt != null && !tags.isEmpty()) {
            closing.add(new Intent(Intent.NONE.recorded(), () -> receipt.accept(tags)));
        }
        if (tags.isEmpty() || !cache.evictWithCommit(tags, closing)) {
            cache.evict(tags, mayLandLater);
            closing.forEach(Intent::close);
        }
    }

    /** Evicts what a journal has recorded, and returns whether that and this node's earlier evictions have reached Redis. */
    public boolean evictRecorded(Changes changes) {
        DerivedTags cache = link.get();
        if (cache == null) {
            return false;
        }
        List<String> tags = changes.isEmpty() ? List.of() : tagsOf(changes);
        boolean delivered = tags.isEmpty() ? cache.catchUp().join().isKnown() : cache.evict(tags, false);
        return delivered && (!changes.restOnOutdatedSchema() || cache.evict(List.of(Tags.ALL), false));
    }

    void evictAfterSpringsTransaction(Changes changes) {
        DerivedTags cache = link.get();
        if (cache != null && !changes.isEmpty()) {
            cache.evictAfterTransaction(() -> List.copyOf(tableTags(changes, Watches.ALL)));
        }
    }

    /** Returns the manager if there is something for it to evict. Without one yet, everything is evicted later. */
    private @Nullable DerivedTags connected(Changes changes) {
        if (changes.changesSchema()) {
            link.schemaChanged();
        }
        DerivedTags cache = link.get();
        if (cache == null && !changes.isEmpty()) {
            link.evictEverything();
        }
        return changes.isEmpty() ? null : cache;
    }

    /**
     * Once an eviction has returned, this node has heard of all DDL that was logged before it. Any that is logged later
     * evicts everything, and so covers these changes, however far they reached.
     */
    private void checkSchema(Changes changes, DerivedTags cache) {
        if (changes.restOnOutdatedSchema()) {
            report.evictedEverything(new Cause("a write during DDL", "the schema changed before its commit"));
            cache.evict(List.of(Tags.ALL), false);
        }
    }

    /** The rows whose old images were read with no lock, and the log's position before that. */
    record Images(Set<String> rowTags, Stamp since) {}
}
