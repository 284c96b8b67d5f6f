package io.tagcache.internal.redis.entries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.connection.RedisErrors;
import io.tagcache.internal.redis.entries.YoungEntries.Young;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Promotes a batch of young entries, in the same three steps on every topology.
 *
 * <ol>
 *   <li><em>Attach:</em> list them under each of their tags, and read or make the tag's version.
 *   <li><em>Fence:</em> read the log to its head, and give up those whose key or tags it shows after their stamp.
 *   <li>Write the versions into each entry that is still there, and give it its full life.
 * </ol>
 *
 * <p>An eviction that is logged before the fence stops the promotion. One that is logged after it deletes a version that
 * the entry names, or the entry itself.
 */
public final class Promotion {
    private static final long MOST_SLACK_MILLIS = 60_000;

    private final LocalNode self;
    private final EntryFormat format;
    private final Validator validator;
    private final Listener listener;

    /** Is told what the collection of garbage needs to know. */
    public interface Listener {
        void attached(List<String> tags);

        /** An entry that was evicted has been removed before it was attached. */
        void removed(String keyId, Header header, String evictedBy);

        /** An entry that was evicted has been attached, perhaps after the sweep for that eviction. */
        void stranded(String keyId, String evictedBy);
    }

    public Promotion(LocalNode self, EntryFormat format, Validator validator, Listener listener) {
        this.self = self;
        this.format = format;
        this.validator = validator;
        this.listener = listener;
    }

    /** Promotes the entries, or removes those that were evicted. One for which Redis refuses a step stays young. It fails if the link does. */
    public CompletableFuture<Boolean> run(LogReader log, List<Young> batch) {
        Pipeline pipeline = log.pipeline();
        List<CompletableFuture<Boolean>> outcomes = new ArrayList<>();
        List<Survivor> survivors = new ArrayList<>();
        Map<String, Attachment> tags = new HashMap<>();
        for (Young entry : batch) {
            // The stamp moves up first, because the node remembers evictions for longer than the fence looks back.
            Stamp advanced = self.follower.advance(entry.id, entry.header.tags(), entry.stamp, Set.of());
            String evicted = advanced.isKnown() ? null : knownEviction(entry);
            if (evicted != null) {
                outcomes.add(unlessRefused(remove(pipeline, entry, evicted)));
            } else if (entry.header.isKept(System.nanoTime())) {
                Survivor survivor = new Survivor(entry, advanced.isKnown() ? advanced : entry.stamp);
                entry.header.tags().forEach(tag -> survivor.attachTo(tags.computeIfAbsent(tag, Attachment::new)));
                listener.attached(entry.header.tags());
                survivors.add(survivor);
            }
        }
        if (!survivors.isEmpty()) {
            outcomes.add(attach(pipeline, tags.values())
                    .thenCompose(attached -> log.sync(LogReader.Mode.READ))
                    .thenCompose(head ->
                            Futures.each(survivors, survivor -> unlessRefused(finish(pipeline, survivor, head))))
                    .thenApply(finished -> true));
        }
        return Futures.all(outcomes).thenApply(all -> true);
    }

    private @Nullable String knownEviction(Young entry) {
        String tag = validator.knownEviction(entry.header.tags(), entry.stamp);
        return tag != null ? tag : validator.knownEviction(List.of(entry.id), entry.stamp);
    }

    private CompletableFuture<Boolean> remove(Pipeline pipeline, Young entry, String evictedBy) {
        return EntryInspector.remove(pipeline, entry.id, entry.header, true).thenApply(reply -> {
            if (reply.code() > 0) {
                listener.removed(entry.id, entry.header, evictedBy);
            }
            return true;
        });
    }

    /** Attaches some hundreds of tags at a time, so that other requests get in between. */
    private static CompletableFuture<?> attach(Pipeline pipeline, Collection<Attachment> tags) {
        CompletableFuture<?> done = completedFuture(true);
        for (List<Attachment> chunk : Pipeline.chunks(tags)) {
            done = done.thenCompose(earlier ->
                    pipeline.inOrder(() -> Futures.each(chunk, tag -> unlessRefused(tag.send(pipeline)))));
        }
        return done;
    }

    private CompletableFuture<Boolean> finish(Pipeline pipeline, Survivor survivor, Stamp head) {
        Young entry = survivor.entry;
        long[] versions = new long[survivor.tags.size()];
        for (int i = 0; i < versions.length; i++) {
            versions[i] = survivor.tags.get(i).version;
            if (versions[i] == Header.NO_TOKEN) {
                return completedFuture(false);
            }
        }
        return validator
                .judgeYoung(pipeline, entry.id, entry.header.tags(), survivor.stamp, true)
                .thenCompose(verdict -> {
                    if (!verdict.equals(Validator.VALID)) {
                        listener.stranded(entry.id, verdict);
                        return completedFuture(false);
                    }
                    byte[] header = format.promoted(
                            entry.id, entry.header, head.covers(survivor.stamp) ? head : survivor.stamp, versions);
                    ScriptStep step =
                            new ScriptStep(Script.PROMOTE, entry.id, header, EntryFormat.lifeOf(entry.header));
                    return pipeline.run(step.on(entry.id, KeyLayout.ENTRY)).thenApply(reply -> true);
                });
    }

    private static CompletableFuture<Boolean> unlessRefused(CompletableFuture<Boolean> step) {
        return step.exceptionallyCompose(error -> RedisErrors.isRefusal(error) ? completedFuture(false) : step);
    }

    private static final class Survivor {
        final Young entry;
        final Stamp stamp;
        final List<Attachment> tags = new ArrayList<>();
        private final byte[] id;
        private final long life;

        Survivor(Young entry, Stamp stamp) {
            this.entry = entry;
            this.stamp = stamp;
            this.id = entry.id.getBytes(UTF_8);
            this.life = EntryFormat.lifeOf(entry.header);
        }

        void attachTo(Attachment tag) {
            tags.add(tag);
            tag.members.add(id);
            tag.packedSize += Integer.BYTES + id.length;
            tag.life = Math.max(tag.life, life);
        }
    }

    /** One tag of the batch, with its entries. */
    private static final class Attachment {
        final String tag;
        final List<byte[]> members = new ArrayList<>(1);
        int packedSize;
        long life;
        long version = Header.NO_TOKEN;

        Attachment(String tag) {
            this.tag = tag;
        }

        CompletableFuture<Boolean> send(Pipeline pipeline) {
            ByteBuffer packed = ByteBuffer.allocate(packedSize);
            members.forEach(id -> packed.putInt(id.length).put(id));
            long extendedLife = life + Math.min(life / 8, MOST_SLACK_MILLIS) + 100;
            ScriptStep step = new ScriptStep(Script.ATTACH, tag, members.size(), packed.array(), life, extendedLife);
            return pipeline.run(step.on(tag, KeyLayout.VERSION, KeyLayout.SET).weighing(1 + members.size() / 4))
                    .thenApply(reply -> {
                        version = EntryFormat.token(reply.data());
                        return true;
                    });
        }
    }
}
