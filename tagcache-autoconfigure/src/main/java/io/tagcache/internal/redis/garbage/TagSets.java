package io.tagcache.internal.redis.garbage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import io.lettuce.core.ValueScanCursor;
import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.entries.EntryInspector;
import io.tagcache.internal.redis.entries.StoredEntry;
import io.tagcache.internal.redis.entries.Validator;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Reads and cleans the lists of each tag's entries: the first is named in the tag's version key, and the others are in
 * its set. The lists only serve to find evicted entries; validity never depends on them.
 */
final class TagSets {
    private static final int MOST_ENTRIES_AT_ONCE = 250;

    /** The tags of the entries that are cleaned in one step. It bounds the memory, and the time for which Redis is held up. */
    private static final int TAGS_AT_ONCE = 1000;

    private final KeyLayout layout;
    private final EntryInspector inspector;
    private final RedisHistory history;

    /** How many headers are fetched at once. It follows the number of tags that the last ones had. */
    private int entriesAtOnce = 1;

    TagSets(KeyLayout layout, EntryInspector inspector, RedisHistory history) {
        this.layout = layout;
        this.inspector = inspector;
        this.history = history;
    }

    static CompletableFuture<Long> size(Pipeline pipeline, String tag) {
        return members(pipeline, tag, 0).thenApply(ScriptStep.Reply::code);
    }

    /** Gives the first member, and up to this many others at random. */
    static CompletableFuture<List<String>> sample(Pipeline pipeline, String tag, int limit) {
        return members(pipeline, tag, limit).thenApply(reply -> KeyLayout.split(reply.text()));
    }

    private static CompletableFuture<ScriptStep.Reply> members(Pipeline pipeline, String tag, int limit) {
        return pipeline.run(new ScriptStep(Script.MEMBERS, tag, limit)
                .on(tag, KeyLayout.SET, KeyLayout.VERSION)
                .weighing(limit));
    }

    /** Reads a page of the tag's set. The tag's first member is not in the set. */
    CompletableFuture<ValueScanCursor<byte[]>> scan(Pipeline pipeline, String tag, ScanCursor cursor, int limit) {
        byte[] set = layout.key(KeyLayout.SET, tag).getBytes(UTF_8);
        return pipeline.link().send(0, redis -> redis.sscan(set, cursor, ScanArgs.Builder.limit(limit)));
    }

    /**
     * Removes those members that are evicted entries, and takes them off all their tags. Members that have gone, or no longer
     * have the tag, are taken off this tag. One thread calls it. It blocks, and throws if Redis fails.
     *
     * @return how many members did not belong to their tags
     */
    int clean(Pipeline pipeline, List<Member> members) {
        int strays = 0;
        for (int from = 0; from < members.size(); ) {
            List<Member> some = members.subList(from, Math.min(members.size(), from + entriesAtOnce));
            from += some.size();
            List<Optional<StoredEntry>> entries = pipeline.inOrder(
                            () -> Futures.each(some, member -> inspector.fetch(pipeline, member.keyId())))
                    .join();
            int first = 0;
            int tags = 0;
            for (int i = 0; i < some.size(); i++) {
                tags += entries.get(i)
                        .map(entry -> entry.header().tags().size())
                        .orElse(1);
                if (tags >= TAGS_AT_ONCE || i == some.size() - 1) {
                    strays += cleanStep(pipeline, some.subList(first, i + 1), entries.subList(first, i + 1));
                    entriesAtOnce =
                            Math.min(tags >= TAGS_AT_ONCE ? i + 1 - first : 2 * some.size(), MOST_ENTRIES_AT_ONCE);
                    first = i + 1;
                    tags = 0;
                }
            }
        }
        return strays;
    }

    private int cleanStep(Pipeline pipeline, List<Member> members, List<Optional<StoredEntry>> entries) {
        long began = System.nanoTime();
        List<String> verdicts = Futures.each(
                        entries,
                        found -> found.map(entry -> inspector.judge(pipeline, entry))
                                .orElseGet(() -> completedFuture(TagIds.EVERYTHING)))
                .join();
        Map<String, Set<String>> gone = new HashMap<>();
        Map<String, Set<String>> retagged = new HashMap<>();
        List<StoredEntry> evicted = new ArrayList<>();
        Set<String> swept = new HashSet<>();
        int strays = 0;
        for (int i = 0; i < members.size(); i++) {
            Member member = members.get(i);
            StoredEntry entry = entries.get(i).orElse(null);
            boolean valid = verdicts.get(i).equals(Validator.VALID);
            swept.add(member.tag());
            if (entry != null && valid && entry.header().tags().contains(member.tag())) {
                continue;
            }
            strays++;
            add(valid ? retagged : gone, member.tag(), member.keyId());
            if (entry != null && !valid) {
                history.swept(entry.id(), entry.header(), verdicts.get(i));
                evicted.add(entry);
                entry.header().tags().forEach(tag -> add(gone, tag, entry.id()));
            }
        }
        pipeline.inOrder(() -> Futures.each(
                        evicted, entry -> EntryInspector.remove(pipeline, entry.id(), entry.header(), entry.isYoung())))
                .join();
        pipeline.inOrder(() -> CompletableFuture.allOf(
                        detach(pipeline, gone, true, swept), detach(pipeline, retagged, false, swept)))
                .join();
        // Resting for as long as it worked leaves at least half of the server to the application.
        LockSupport.parkNanos(System.nanoTime() - began);
        return strays;
    }

    private static void add(Map<String, Set<String>> idsByTag, String tag, String id) {
        idsByTag.computeIfAbsent(tag, unused -> new HashSet<>(2)).add(id);
    }

    private static CompletableFuture<?> detach(
            Pipeline pipeline, Map<String, Set<String>> idsByTag, boolean gone, Set<String> swept) {
        return Futures.each(idsByTag.entrySet(), each -> {
            String tag = each.getKey();
            List<String> ids = List.copyOf(each.getValue());
            ScriptStep step = new ScriptStep(
                            Script.DETACH, tag, KeyLayout.join(ids), gone ? 1 : 0, swept.contains(tag) ? 1 : 0)
                    .on(tag, KeyLayout.SET, KeyLayout.VERSION)
                    .weighing(ids.size() + 1);
            return pipeline.run(pipeline.isClustered() ? step : step.on(ids, KeyLayout.ENTRY));
        });
    }

    /** An entry as one tag lists it. */
    record Member(String tag, String keyId) {}
}
