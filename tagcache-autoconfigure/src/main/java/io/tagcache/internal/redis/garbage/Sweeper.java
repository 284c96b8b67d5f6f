package io.tagcache.internal.redis.garbage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.ScanCursor;
import io.lettuce.core.ValueScanCursor;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.store.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives back the memory of evicted entries, by going through the sets of the tags that this node has evicted, a page at
 * a time. It also takes over the sweeps of nodes that have gone. Losing this work costs memory until the entries expire, never correctness.
 */
public final class Sweeper {

    /** A sweep waits this long, so that hot entries are filled again first and evictions of one tag merge. */
    private static final long DELAY = Duration.ofSeconds(1).toNanos();

    private static final long TURN = Duration.ofSeconds(1).toNanos();
    private static final int MOST_WAITING = 100_000;
    private static final int MOST_SETS_AT_ONCE = 50;
    private static final int MEMBERS_AT_ONCE = 500;

    private final TagSets sets;
    private final SweepJournal journal;
    private final Map<String, Due> waiting = new LinkedHashMap<>();
    private final Map<String, Scan> scans = new ConcurrentHashMap<>();
    private int waitingMembers;

    Sweeper(TagSets sets, SweepJournal journal) {
        this.journal = journal;
        this.sets = sets;
    }

    /** Queues a tag for a sweep. {@code first} is the member that the tag's version named, or empty. */
    public synchronized void add(String tag, String first) {
        if (waiting.size() < MOST_WAITING) {
            Set<String> members = waiting.computeIfAbsent(
                            tag,
                            unused -> new Due(System.nanoTime() + DELAY, new HashSet<>(), journal.begin(tag, first)))
                    .members();
            if (!first.isEmpty() && waitingMembers < MOST_WAITING && members.add(first)) {
                waitingMembers++;
            }
        }
    }

    public synchronized int backlog() {
        return waiting.size() + scans.size();
    }

    /** Queues the sweeps that nodes which have gone still owed. It blocks, and throws if Redis fails. */
    void adopt(LogReader log) {
        boolean more = true;
        while (more && backlog() < MOST_WAITING / 2) {
            more = journal.adopt(log, this::add);
        }
    }

    /** Sweeps for a while. It blocks, and throws if Redis fails; the next turn goes on from there. */
    void sweep(Pipeline pipeline) {
        long end = System.nanoTime() + TURN;
        while (System.nanoTime() - end < 0 && startDueScans()) {
            sweepPages(pipeline, List.copyOf(scans.values()));
        }
    }

    private synchronized boolean startDueScans() {
        long now = System.nanoTime();
        Iterator<Map.Entry<String, Due>> oldestFirst = waiting.entrySet().iterator();
        while (oldestFirst.hasNext() && scans.size() < MOST_SETS_AT_ONCE) {
            Map.Entry<String, Due> next = oldestFirst.next();
            Due due = next.getValue();
            if (now - due.at() < 0) {
                break;
            }
            if (scans.putIfAbsent(
                            next.getKey(), new Scan(next.getKey(), ScanCursor.INITIAL, due.members(), due.record()))
                    == null) {
                waitingMembers -= due.members().size();
                oldestFirst.remove();
            }
        }
        return !scans.isEmpty();
    }

    private void sweepPages(Pipeline pipeline, List<Scan> turn) {
        List<ValueScanCursor<byte[]>> pages = Futures.each(
                        turn, scan -> sets.scan(pipeline, scan.tag(), scan.cursor(), MEMBERS_AT_ONCE / turn.size()))
                .join();
        List<TagSets.Member> members = new ArrayList<>();
        for (int i = 0; i < turn.size(); i++) {
            String tag = turn.get(i).tag();
            turn.get(i).members().forEach(id -> members.add(new TagSets.Member(tag, id)));
            pages.get(i).getValues().forEach(id -> members.add(new TagSets.Member(tag, new String(id, UTF_8))));
        }
        sets.clean(pipeline, members);
        for (int i = 0; i < turn.size(); i++) {
            Scan scan = turn.get(i);
            if (pages.get(i).isFinished()) {
                scans.remove(scan.tag());
                journal.finish(scan.record());
            } else {
                scans.put(scan.tag(), new Scan(scan.tag(), pages.get(i), Set.of(), scan.record()));
            }
        }
    }

    /** When a tag is to be swept, those of its members that may not be in its set, and its record in the journal. */
    private record Due(long at, Set<String> members, SweepJournal.Owed record) {}

    /** Where the scan of a set goes on, and the members to take along with its next page. */
    private record Scan(String tag, ScanCursor cursor, Set<String> members, SweepJournal.Owed record) {}
}
