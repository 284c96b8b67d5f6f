package io.tagcache.jdbc.internal.reads;

import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.store.Stamp;
import io.tagcache.jdbc.internal.journal.Journals;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.link.WatchList;
import io.tagcache.jdbc.internal.report.SqlReport;
import io.tagcache.jdbc.internal.rules.Plan;
import io.tagcache.jdbc.internal.rules.Read;
import io.tagcache.jdbc.internal.rules.Tags;
import io.tagcache.jdbc.internal.rules.Watches;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one load has read. Its size does not grow with the number of rows or of queries. */
final class ReadSet implements TagSource.Reads {

    /** Past this many tags, the queries that have the most are tagged with their whole tables. */
    private static final int MOST_TAGS = 2000;

    /** So many queries may still be showing their rows. An older one is tagged with what is known by then. */
    private static final int MOST_OPEN = 16;

    private static final int MOST_REPORTED = 8;

    final long begunAt = System.nanoTime();
    final Thread thread = Thread.currentThread();

    private final WatchList watchList;
    private final SqlReport report;
    private final Journals journals;

    /** The tags of the queries of each group of tables, or null if any row of them may have been read. */
    private final Map<Set<String>, @Nullable Set<String>> byTables = new LinkedHashMap<>(4);

    private final Deque<Open> open = new ArrayDeque<>(4);
    private final List<Plan> coarse = new ArrayList<>(0);
    private final List<Doubt> doubts = new ArrayList<>(0);
    private Set<String> expected = Set.of();
    private int size;
    private boolean anything;
    private boolean lately;
    private boolean wrote;
    private boolean cacheable = true;
    private @Nullable Stamp age;

    ReadSet(WatchList watchList, SqlReport report, Journals journals) {
        this.journals = journals;
        this.watchList = watchList;
        this.report = report;
    }

    synchronized void add(Plan query, Read read) {
        anything |= query.readsAnything();
        if (query.problem() != null && coarse.size() < MOST_REPORTED && !coarse.contains(query)) {
            coarse.add(query);
        }
        if (open.size() >= MOST_OPEN) {
            settle(open.remove());
        }
        open.add(new Open(query.tablesRead(), read));
    }

    synchronized void addTable(String table) {
        coverWhole(Set.of(table));
    }

    synchronized void addAnything() {
        anything = true;
    }

    /** Requires that writers knew of some watches by the time at which the data was read. */
    synchronized void requireWatched(WatchList.@Nullable Since since, long readAt) {
        if (since == null || since.at() - readAt > 0) {
            cacheable = false;
        } else {
            asOf(since.epoch());
            lately |= since.isRecent();
        }
    }

    private void settle(Open query) {
        Set<String> known = byTables.get(query.tables);
        if (known == null && byTables.containsKey(query.tables)) {
            return;
        } else if (known == null) {
            known = new LinkedHashSet<>();
            byTables.put(query.tables, known);
        }
        size -= known.size();
        synchronized (query.read) {
            known.addAll(Tags.tagsOf(query.read));
        }
        size += known.size();
        while (size > MOST_TAGS) {
            coverWhole(byTables.entrySet().stream()
                    .max(Comparator.comparingInt(each -> sizeOf(each.getValue())))
                    .orElseThrow()
                    .getKey());
        }
    }

    private void coverWhole(Set<String> tables) {
        size -= sizeOf(byTables.put(tables, null));
    }

    private static int sizeOf(@Nullable Set<String> tags) {
        return tags == null ? 0 : tags.size();
    }

    /** The data may have been read just now, so this does not wait for the declaration. */
    @Override
    public void addUnseen() {
        watchList.declare(Set.of(Watches.ANYTHING), false);
        requireWatched(watchList.since(Set.of(Watches.ANYTHING)), begunAt);
        addAnything();
    }

    /** Takes the doubt of an earlier query whose result the load may be given again. */
    synchronized void inherit(Doubt doubt) {
        doubts.add(doubt);
    }

    synchronized void wrote() {
        wrote = true;
    }

    /** Notes that no tags could keep the result from going stale. */
    synchronized void spoil() {
        cacheable = false;
    }

    /** Notes that the reader may have been given data as old as the stamp. */
    synchronized void asOf(Stamp snapshot) {
        age = age == null ? snapshot : age.min(snapshot);
    }

    @Override
    public void expect(Collection<String> named) {
        Set<String> names = watchesOf(named);
        if (!names.isEmpty()) {
            watchList.declare(names, true);
            synchronized (this) {
                expected = watchList.since(names) == null ? Set.of() : names;
            }
        }
    }

    private static Set<String> watchesOf(Collection<String> named) {
        Set<String> names = new HashSet<>(0);
        named.forEach(tag -> names.addAll(Tags.watchesOf(tag)));
        return names;
    }

    @Override
    public synchronized TagSource.Result end(
            Collection<String> named, boolean derived, TagSource.@Nullable Subject subject) {
        Set<String> tags = new LinkedHashSet<>();
        if (derived) {
            addDerived(tags);
            cacheable &= !wrote;
            if (wrote && subject != null) {
                doubts.add(Doubts.WROTE);
            }
        } else {
            cacheable = true;
            lately = false;
            age = null;
        }
        for (String tag : named) {
            addNamed(tag, tags);
        }
        if (!tags.isEmpty()) {
            tags.add(Markers.WATCHED);
            if (lately) {
                tags.add(Markers.WATCHED_LATELY);
            }
            if (journals.arePresent()) {
                requireJournaled(tags);
            }
            if (subject != null) {
                report.loaded(subject.cache(), subject.keyId(), tags, derived ? coarse : List.of());
            }
        }
        return new TagSource.Result(tags, age, cacheable, doubts);
    }

    private void requireJournaled(Set<String> tags) {
        List<String> tables =
                tags.stream().map(Tags::tableOf).filter(Objects::nonNull).toList();
        Doubt doubt = journals.doubt(tables, tags.contains(Tags.ANY_WRITE));
        if (doubt != null) {
            doubts.add(doubt);
        }
        tags.add(Markers.JOURNALED);
    }

    private void addDerived(Set<String> tags) {
        while (!open.isEmpty()) {
            settle(open.remove());
        }
        if (anything) {
            tags.addAll(Tags.ofAnything());
        }
        byTables.forEach((tables, exact) -> {
            if (exact != null) {
                tags.addAll(exact);
            } else {
                tables.forEach(table -> tags.addAll(Tags.ofTable(table)));
            }
        });
    }

    /** A tag that is named only once the method has run is watched in time if the method's own queries read its table. */
    private void addNamed(String tag, Set<String> tags) {
        Set<String> names = Set.copyOf(Tags.watchesOf(tag));
        if (names.isEmpty()) {
            return;
        }
        tags.addAll(Tags.carriedWith(tag));
        String table = Tags.tableOf(tag);
        boolean queried = table != null && byTables.keySet().stream().anyMatch(tables -> tables.contains(table));
        if (!queried) {
            watchList.declare(names, false);
            requireWatched(watchList.since(names), expected.containsAll(names) ? System.nanoTime() : begunAt);
        }
    }

    private record Open(Set<String> tables, Read read) {}
}
