package io.tagcache.internal.redis.entries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.SetArgs;
import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Fill.Outcome;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Stores young entries. A fill is checked against this node's copy of the log and sent as it is. If an eviction overtakes
 * it, the entry is invalid when it is read. It never overwrites an entry that it has not seen, so it cannot undo a put.
 */
public final class EntryFiller {
    /** The outcomes, in the order of their numbers in {@code store.lua} and {@code swap.lua}. */
    private static final List<Outcome> OUTCOMES = List.of(Outcome.STORED, Outcome.REPLACED, Outcome.OCCUPIED);

    private static final int STILL_YOUNG = 3;

    private final LocalNode self;
    private final EntryFormat format;
    private final Validator validator;
    private final LoadLocks locks;
    private final Promoter promoter;

    public EntryFiller(LocalNode self, EntryFormat format, Validator validator, LoadLocks locks, Promoter promoter) {
        this.self = self;
        this.format = format;
        this.validator = validator;
        this.locks = locks;
        this.promoter = promoter;
    }

    public CompletableFuture<Fill.Result> fill(Pipeline pipeline, Fill fill) {
        String id = fill.key().id();
        Header header = fill.entry().header();
        boolean leased = self.follower.isLeased(System.nanoTime());
        Stamp stamp = validAsOf(fill);
        if (!stamp.isKnown()) {
            return completedFuture(Fill.Result.FENCED);
        }
        byte[] bytes = format.young(id, fill.entry(), stamp);
        CompletableFuture<Outcome> stored = fill.replaces() == Header.NO_TOKEN
                ? storeIfAbsent(pipeline, fill, bytes)
                : storeOver(pipeline, fill, bytes, ScriptStep.token(fill.replaces()));
        if (!leased) {
            // The result says whether an eviction had returned before the fill, which only Redis can tell now.
            stored = stored.thenCombine(
                    isValidInRedis(pipeline, fill, stamp), (outcome, valid) -> valid ? outcome : Outcome.FENCED);
        }
        return stored.thenCompose(outcome -> {
            Fill.Result result = outcome == Outcome.FENCED ? Fill.Result.FENCED : new Fill.Result(outcome, stamp);
            return outcome == Outcome.OCCUPIED
                    ? completedFuture(result)
                    : promoter.add(id, header, stamp).thenApply(added -> result);
        });
    }

    /** Returns the latest position up to which only the writer's own records concern the entry, or none if others may. */
    private Stamp validAsOf(Fill fill) {
        Stamp stamp =
                self.follower.advance(fill.key().id(), fill.entry().header().tags(), fill.stamp(), fill.exempt());
        return fill.exempt().isEmpty() || !stamp.isKnown()
                ? stamp
                : new Stamp(stamp.epoch(), Math.max(stamp.seq(), Collections.max(fill.exempt())));
    }

    private CompletableFuture<Outcome> storeIfAbsent(Pipeline pipeline, Fill fill, byte[] bytes) {
        byte[] name = self.layout.key(KeyLayout.ENTRY, fill.key().id()).getBytes(UTF_8);
        int weight = ScriptStep.weightOf(bytes.length);
        boolean large = weight >= ScriptStep.LARGE;
        SetArgs ifAbsent = SetArgs.Builder.nx().px(lifeOf(fill));
        return pipeline.inOrder(() -> {
            CompletableFuture<String> stored =
                    pipeline.link().send(weight, large, redis -> redis.set(name, bytes, ifAbsent));
            // A large value has a connection of its own, and the lock must not go before it has arrived.
            if (!large) {
                locks.delete(pipeline, fill.key().id(), fill.lock());
            }
            return stored.thenApply(answer -> answer == null ? Outcome.OCCUPIED : Outcome.STORED);
        });
    }

    /** Redis has no plain command that compares and sets. The script does no work for each tag. */
    private CompletableFuture<Outcome> storeOver(Pipeline pipeline, Fill fill, byte[] bytes, byte[] replaces) {
        String id = fill.key().id();
        boolean isPut = fill.replaces() == Fill.ANY;
        ScriptStep step = new ScriptStep(
                Script.STORE, id, replaces, bytes, lifeOf(fill), ScriptStep.token(fill.lock()), isPut ? 1 : 0);
        return pipeline.run(step.on(id, KeyLayout.ENTRY, KeyLayout.LOCK)).thenCompose(reply -> {
            locks.forget(fill.lock());
            Outcome outcome = OUTCOMES.get((int) reply.code());
            if (!isPut || outcome != Outcome.OCCUPIED) {
                return completedFuture(outcome);
            }
            // A put replaces a load that got in after its eviction, but not a later put, whose record the log would
            // show.
            return isValidInRedis(pipeline, fill, EntryFormat.validAsOf(bytes))
                    .thenCompose(valid ->
                            valid ? storeOver(pipeline, fill, bytes, reply.data()) : completedFuture(Outcome.FENCED));
        });
    }

    private CompletableFuture<Boolean> isValidInRedis(Pipeline pipeline, Fill fill, Stamp stamp) {
        return validator
                .judgeYoung(pipeline, fill.key().id(), fill.entry().header().tags(), stamp, false)
                .thenApply(Validator.VALID::equals);
    }

    private static long lifeOf(Fill fill) {
        return Math.min(EntryFormat.lifeOf(fill.entry().header()), Promoter.YOUNG_LIFE.toMillis());
    }

    /** A young entry is promoted first. One that is young even then is invalid, or Redis has refused its promotion. */
    public CompletableFuture<Outcome> swap(LogReader log, String id, long expected, Entry entry) {
        Supplier<CompletableFuture<Outcome>> swap = () -> log.pipeline()
                .run(new ScriptStep(
                                Script.SWAP,
                                id,
                                ScriptStep.token(expected),
                                ScriptStep.token(entry.header().token()),
                                entry.value())
                        .on(id, KeyLayout.ENTRY))
                .thenApply(
                        reply -> reply.code() == STILL_YOUNG ? Outcome.UNAVAILABLE : OUTCOMES.get((int) reply.code()));
        return swap.get()
                .thenCompose(outcome -> outcome == Outcome.UNAVAILABLE
                        ? promoter.promoteNow(log, id).thenCompose(promoted -> swap.get())
                        : completedFuture(outcome));
    }
}
