package io.tagcache.internal.redis.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.RedisException;
import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.TagIds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * Delivers evictions: logs the tags, which fences loads in flight, and deletes their versions, which invalidates their
 * entries. The futures fail if Redis does.
 *
 * <p>One server does both in one step. On Cluster the record stays <em>open</em> while the versions are deleted, and no
 * stamp passes an open record. Without that, a load could take its stamp after the record, read a cached value whose
 * version was still there, and store what it built from it under a new version.
 */
public final class EvictionSender {

    /** For how many milliseconds an open record holds stamps back if its node dies before closing it. */
    private static final long OPEN_RECORD_MILLIS = 3000;

    private final LocalNode self;
    private final BiConsumer<String, String> sweeper;

    public EvictionSender(LocalNode self, BiConsumer<String, String> sweeper) {
        this.self = self;
        this.sweeper = sweeper;
    }

    /** Delivers an eviction and waits until no near cache can serve what it evicted. */
    public CompletableFuture<Receipt> evict(LogReader log, Collection<String> tags, Stamp since, boolean keepEntries) {
        return deliverInTurn(log, tags, since, keepEntries)
                .thenCompose(chunks -> Futures.each(chunks, logged -> self.acks.await(logged.last()))
                        .thenApply(over -> receipt(chunks)));
    }

    /** Delivers evictions that have already returned to their callers, so that nobody waits for them. */
    public CompletableFuture<?> replay(LogReader log, Collection<String> tags) {
        return deliverInTurn(log, tags, Stamp.NONE, false);
    }

    /**
     * Sends one chunk after another, so that other callers' evictions get in between. To evict everything it first begins
     * a new epoch, and the records that follow tell the caller when the leases of the old one have ended.
     */
    private CompletableFuture<List<Logged>> deliverInTurn(
            LogReader log, Collection<String> tags, Stamp since, boolean keepEntries) {
        CompletableFuture<List<Logged>> all = tags.contains(TagIds.EVERYTHING)
                ? log.sync(LogReader.Mode.RESET).thenApply(begun -> new ArrayList<>())
                : completedFuture(new ArrayList<>());
        for (List<String> chunk : Pipeline.chunks(tags)) {
            all = all.thenCompose(
                    done -> deliver(log, chunk, since, keepEntries).thenApply(logged -> {
                        done.add(logged);
                        return done;
                    }));
        }
        return all;
    }

    private CompletableFuture<Logged> deliver(LogReader log, List<String> tags, Stamp since, boolean keepEntries) {
        Pipeline pipeline = log.pipeline();
        ScriptStep evict = log.step(
                        Script.EVICT,
                        KeyLayout.join(tags),
                        since.isKnown() ? since.seq() : "",
                        keepEntries ? 1 : 0,
                        OPEN_RECORD_MILLIS)
                .weighing(tags.size());
        if (!pipeline.isClustered()) {
            evict.on(tags, KeyLayout.VERSION);
            for (String tag : tags) {
                if (TagIds.isKey(tag)) {
                    evict.on(tag, KeyLayout.RESERVATION, KeyLayout.ENTRY);
                }
            }
        }
        Stamp known = self.cursor.applied();
        return pipeline.run(evict).thenCompose(answer -> {
            ControlReply opened = apply(log, answer);
            if (known.covers(new Stamp(opened.update().epoch(), opened.update().head()))) {
                // The log has gone back, as in a failover behind a proxy, and new records would soon hide that.
                return log.sync(LogReader.Mode.RESET).thenCompose(reset -> deliver(log, tags, since, keepEntries));
            }
            if (!pipeline.isClustered()) {
                opened.dropped().forEach(sweeper);
                return completedFuture(new Logged(opened, opened));
            }
            return Futures.each(tags, tag -> delete(pipeline, tag, keepEntries))
                    .thenCompose(deleted -> close(log, opened))
                    .thenApply(closed -> new Logged(opened, closed));
        });
    }

    /** Deletes a tag's keys on Cluster. Each command names one key, so Redis accepts it even while the slot moves. */
    private CompletableFuture<Void> delete(Pipeline pipeline, String tag, boolean keepEntries) {
        byte[] name = self.layout.key(KeyLayout.VERSION, tag).getBytes(UTF_8);
        // Redis 6.0 has no GETDEL. What is read only helps the sweep, so the two commands need not be atomic.
        CompletableFuture<Void> version = pipeline.link()
                .send(0, redis -> redis.get(name))
                .thenAcceptBoth(unlink(pipeline, KeyLayout.VERSION, tag), (dropped, count) -> {
                    if (count > 0) {
                        sweeper.accept(tag, dropped == null ? "" : firstMember(dropped));
                    }
                });
        if (!TagIds.isKey(tag)) {
            return version;
        }
        // A node of version 0.2.0 or earlier may hold a reservation. That goes first, or its fill could store between
        // the two.
        return unlink(pipeline, KeyLayout.RESERVATION, tag)
                .thenCompose(reserved -> keepEntries ? completedFuture(0L) : unlink(pipeline, KeyLayout.ENTRY, tag))
                .thenCompose(stored -> version);
    }

    /** Returns the id that follows the token in a version's key, which is empty if there is none. */
    private static String firstMember(byte[] version) {
        int from = Math.min(Long.BYTES, version.length);
        return new String(version, from, version.length - from, UTF_8);
    }

    private CompletableFuture<Long> unlink(Pipeline pipeline, char kind, String tag) {
        byte[] key = self.layout.key(kind, tag).getBytes(UTF_8);
        return pipeline.link().send(0, redis -> redis.unlink(key));
    }

    private static CompletableFuture<ControlReply> close(LogReader log, ControlReply opened) {
        ScriptStep close = log.step(
                Script.CLOSE,
                ScriptStep.token(opened.update().epoch()),
                ScriptStep.token(opened.update().head()));
        return log.pipeline().run(close).thenApply(answer -> {
            if (answer.code() == 0) {
                throw new RedisException("an eviction was no longer open when it had finished");
            }
            return apply(log, answer);
        });
    }

    private static ControlReply apply(LogReader log, ScriptStep.Reply answer) {
        ControlReply reply = ControlReply.parse(ByteBuffer.wrap(answer.data()));
        log.apply(reply.update());
        return reply;
    }

    private static Receipt receipt(List<Logged> chunks) {
        Set<Long> records = new HashSet<>();
        Set<String> contested = new HashSet<>();
        long epoch = chunks.get(0).first().update().epoch();
        long head = 0;
        for (Logged chunk : chunks) {
            if (chunk.first().update().epoch() != epoch) {
                return Receipt.UNDELIVERED;
            }
            records.add(chunk.first().update().head());
            contested.addAll(chunk.first().contested());
            head = Math.max(head, chunk.first().update().head());
        }
        return new Receipt(new Stamp(epoch, head), records, contested);
    }

    /** The replies to logging a chunk's tags and to finishing it, which on one server are the same. */
    private record Logged(ControlReply first, ControlReply last) {}
}
