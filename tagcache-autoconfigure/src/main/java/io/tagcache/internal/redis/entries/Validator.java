package io.tagcache.internal.redis.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an entry is valid. This node's copy of the log answers if it is current and reaches back to the entry's
 * stamp. Otherwise a promoted entry is judged by its versions, and a young one by the log in Redis.
 *
 * <p>Each verdict is an id whose eviction has ended the entry, {@link TagIds#EVERYTHING} if no log can vouch for it, or {@link #VALID}.
 */
public final class Validator {
    public static final String VALID = "";

    private final LocalNode self;

    public Validator(LocalNode self) {
        this.self = self;
    }

    /** {@code logIsCurrent} says that this node has applied every eviction that had returned when the read began. */
    public CompletableFuture<String> judge(Pipeline pipeline, StoredEntry entry, boolean logIsCurrent) {
        List<String> tags = entry.header().tags();
        Stamp stamp = entry.validAsOf();
        if (entry.isYoung()) {
            return judgeYoung(pipeline, entry.id(), tags, stamp, logIsCurrent);
        } else if (logIsCurrent && self.follower.notEvictedSince(tags, stamp)) {
            return completedFuture(VALID);
        }
        String evicted = knownEviction(tags, stamp);
        if (evicted != null) {
            return completedFuture(evicted);
        }
        return pipeline.get(self.layout.keys(KeyLayout.VERSION, tags), 0).thenApply(versions -> {
            int changed = EntryFormat.firstChanged(entry.bytes(), versions.values(), 0);
            return changed < 0 ? VALID : !tags.get(changed).isEmpty() ? tags.get(changed) : TagIds.EVERYTHING;
        });
    }

    /** Gives the key's id only if none of the tags was evicted too. */
    CompletableFuture<String> judgeYoung(
            Pipeline pipeline, String id, List<String> tags, Stamp stamp, boolean logIsCurrent) {
        if (logIsCurrent
                && self.follower.notEvictedSince(tags, stamp)
                && self.follower.notEvictedSince(List.of(id), stamp)) {
            return completedFuture(VALID);
        }
        List<String> all = new ArrayList<>(tags);
        all.add(id);
        String evicted = knownEviction(all, stamp);
        if (evicted != null) {
            return completedFuture(evicted);
        }
        return Futures.each(
                        Pipeline.chunks(all),
                        chunk -> pipeline.run(new ScriptStep(
                                        Script.FENCE,
                                        KeyLayout.join(chunk),
                                        ScriptStep.token(stamp.epoch()),
                                        stamp.seq())
                                .weighing(chunk.size())))
                .thenApply(replies -> replies.stream()
                        .map(ScriptStep.Reply::text)
                        .filter(verdict -> !verdict.equals(VALID))
                        .findFirst()
                        .orElse(VALID));
    }

    /** Returns the verdict if this node knows the entry to be invalid, and otherwise null. */
    @Nullable
    String knownEviction(List<String> tags, Stamp stamp) {
        return stamp.epoch() == self.cursor.applied().epoch()
                ? self.follower.evictedSince(tags, stamp)
                : TagIds.EVERYTHING;
    }
}
