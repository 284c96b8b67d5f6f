package io.tagcache.internal.redis;

import static io.tagcache.internal.redis.KeyLayout.ENTRY;
import static io.tagcache.internal.redis.KeyLayout.SET;
import static io.tagcache.internal.redis.KeyLayout.VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import io.lettuce.core.ValueScanCursor;
import io.tagcache.internal.redis.EntryReader.Inspected;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Header;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Reads and cleans the lists of each tag's entries: the first is named in the tag's version key, and the others are in
 * its set. The lists only serve to find evicted entries; validity never depends on them.
 */
final class TagSets {

    private static final long MOST_SLACK_MILLIS = 60_000;

    private final KeyLayout layout;
    private final EntryReader reader;
    private final Consumer<Inspected> onSwept;

    TagSets(KeyLayout layout, EntryReader reader, Consumer<Inspected> onSwept) {
        this.onSwept = onSwept;
        this.layout = layout;
        this.reader = reader;
    }

    /** Returns the milliseconds of life that a set is given when it needs more, so that a busy one seldom does. */
    static long extended(long life) {
        return life + Math.min(life / 8, MOST_SLACK_MILLIS) + 100;
    }

    CompletableFuture<Long> size(Pipeline pipeline, String tag) {
        return members(pipeline, tag, 0).thenApply(ScriptStep.Reply::code);
    }

    /** Gives the first member, and up to this many others at random. */
    static CompletableFuture<List<String>> sample(Pipeline pipeline, String tag, int limit) {
        return members(pipeline, tag, limit).thenApply(reply -> KeyLayout.split(reply.text()));
    }

    private static CompletableFuture<ScriptStep.Reply> members(Pipeline pipeline, String tag, int limit) {
        return pipeline.run(
                new ScriptStep(Script.MEMBERS, tag, limit).on(tag, SET, VERSION).weighing(limit));
    }

    /** Reads a page of the tag's set. The tag's first member is not in the set. */
    CompletableFuture<ValueScanCursor<byte[]>> scan(Pipeline pipeline, String tag, ScanCursor cursor, int limit) {
        byte[] set = layout.key(SET, tag).getBytes(UTF_8);
        return pipeline.link().send(0, redis -> redis.sscan(set, cursor, ScanArgs.Builder.limit(limit)));
    }

    /**
     * Removes those of a set's members that are evicted entries, and takes them out of all their sets. Members that
     * have gone, or no longer have the tag, are taken out of this set.
     *
     * @return how many members did not belong in the set
     */
    CompletableFuture<Integer> clean(Pipeline pipeline, String tag, Collection<String> members) {
        return Futures.each(members, id -> reader.inspect(pipeline, id)).thenCompose(entries -> {
            Map<String, Set<String>> goneByTag = new HashMap<>();
            List<String> retagged = new ArrayList<>();
            List<CompletableFuture<ScriptStep.Reply>> removals = new ArrayList<>();
            int live = 0;
            for (Inspected entry : entries) {
                Header header = entry.header();
                if (entry.valid()) {
                    if (entry.has(tag)) {
                        live++;
                    } else {
                        retagged.add(entry.id());
                    }
                    continue;
                }
                goneByTag.computeIfAbsent(tag, unused -> new LinkedHashSet<>()).add(entry.id());
                if (header != null) {
                    onSwept.accept(entry);
                    // The entry is removed by its token, so one that has been filled again meanwhile stays.
                    removals.add(
                            pipeline.run(new ScriptStep(Script.REMOVE, entry.id(), ScriptStep.token(header.token()))
                                    .on(entry.id(), ENTRY)));
                    header.tags()
                            .forEach(its -> goneByTag
                                    .computeIfAbsent(its, unused -> new LinkedHashSet<>())
                                    .add(entry.id()));
                }
            }
            int strays = entries.size() - live;
            return Futures.all(removals)
                    .thenCompose(removed -> Futures.each(
                            goneByTag.entrySet(), gone -> detach(pipeline, gone.getKey(), gone.getValue(), true, tag)))
                    .thenCompose(detached -> detach(pipeline, tag, retagged, false, tag))
                    .thenApply(detached -> strays);
        });
    }

    private static CompletableFuture<List<ScriptStep.Reply>> detach(
            Pipeline pipeline, String tag, Collection<String> ids, boolean gone, String sweptTag) {
        int swept = tag.equals(sweptTag) ? 1 : 0;
        return Futures.each(Pipeline.chunks(ids), chunk -> {
            ScriptStep step = new ScriptStep(Script.DETACH, tag, KeyLayout.join(chunk), gone ? 1 : 0, swept)
                    .on(tag, SET, VERSION)
                    .weighing(chunk.size() + 1);
            return pipeline.run(pipeline.isClustered() ? step : step.on(chunk, ENTRY));
        });
    }
}
