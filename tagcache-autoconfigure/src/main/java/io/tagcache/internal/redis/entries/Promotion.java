package io.tagcache.internal.redis.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.BulkWork;
import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.connection.RedisErrors;
import io.tagcache.internal.redis.entries.Attachments.Attachment;
import io.tagcache.internal.redis.entries.YoungEntries.Young;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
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

    /**
     * Promotes the entries, or removes those that were evicted. One for which Redis refuses a step stays young. It fails if the link does.
     *
     * @param progress is told of each piece of the entries' {@linkplain Young#work work} as it begins
     */
    public CompletableFuture<?> run(LogReader log, List<Young> batch, IntConsumer progress) {
        Pipeline pipeline = log.pipeline();
        List<Evicted> evicted = new ArrayList<>();
        List<Survivor> survivors = new ArrayList<>();
        Attachments attachments = new Attachments();
        for (Young entry : batch) {
            // The stamp moves up first, because the node remembers evictions for longer than the fence looks back.
            Stamp advanced = self.follower.advance(entry.id, entry.header.tags(), entry.stamp, Set.of());
            String evictedBy = advanced.isKnown() ? null : knownEviction(entry);
            if (evictedBy != null) {
                evicted.add(new Evicted(entry, evictedBy));
            } else if (entry.header.isKept(System.nanoTime())) {
                entry.attachments = attachments.add(entry.id, entry.header);
                survivors.add(new Survivor(entry, advanced.isKnown() ? advanced : entry.stamp));
                listener.attached(entry.header.tags());
            }
        }
        CompletableFuture<?> removed = BulkWork.send(pipeline, evicted, each -> 1, each -> {
            progress.accept(each.entry().work());
            return unlessRefused(remove(pipeline, each.entry(), each.by()));
        });
        if (survivors.isEmpty()) {
            return removed;
        }
        return removed.thenCompose(gone -> BulkWork.send(pipeline, attachments.all(), Attachment::weight, tag -> {
                    progress.accept(tag.size());
                    return unlessRefused(tag.send(pipeline));
                }))
                .thenCompose(attached -> log.sync(LogReader.Mode.READ))
                .thenCompose(head -> BulkWork.send(pipeline, survivors, Survivor::weight, survivor -> {
                    progress.accept(1);
                    return unlessRefused(finish(pipeline, survivor, head));
                }));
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

    private CompletableFuture<Boolean> finish(Pipeline pipeline, Survivor survivor, Stamp head) {
        Young entry = survivor.entry;
        long[] versions = new long[entry.attachments.size()];
        for (int i = 0; i < versions.length; i++) {
            versions[i] = entry.attachments.get(i).version;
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

    private record Evicted(Young entry, String by) {}

    private record Survivor(Young entry, Stamp stamp) {
        int weight() {
            return 1 + entry.work() / 64;
        }
    }
}
