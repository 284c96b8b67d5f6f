package io.tagcache.internal.redis;

import static io.tagcache.internal.redis.KeyLayout.ENTRY;
import static io.tagcache.internal.redis.KeyLayout.LOCK;
import static io.tagcache.internal.redis.KeyLayout.RESERVATION;
import static io.tagcache.internal.redis.KeyLayout.SET;
import static io.tagcache.internal.redis.KeyLayout.VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Fill.Outcome;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.Stamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Stores entries: attaches each to those of its tags that are not {@linkplain BusyTags busy}, passes the fence, and
 * writes it.
 *
 * <p>The order is what makes that safe when the parts cannot run as one step. An eviction that is logged before the
 * fence stops the fill. One that is logged after it finds the versions and the reservation already there, and deletes
 * them.
 */
final class EntryWriter {

    /** The outcomes, in the order of their numbers in {@code shared/store.lua}. */
    private static final List<Outcome> OUTCOMES =
            List.of(Outcome.STORED, Outcome.REPLACED, Outcome.OCCUPIED, Outcome.FENCED);

    private final LogFollower follower;
    private final EntryFormat format;
    private final BusyTags busy;
    private final LoadLocks locks;

    EntryWriter(LogFollower follower, EntryFormat format, BusyTags busy, LoadLocks locks) {
        this.busy = busy;
        this.locks = locks;
        this.follower = follower;
        this.format = format;
    }

    CompletableFuture<Fill.Result> fill(Pipeline pipeline, Fill fill) {
        // This node remembers evictions for longer than Redis, so it vouches for the time that it has seen.
        // It cannot for an overwrite, whose own record hides an earlier one of the same tag.
        Stamp stamp = fill.exempt().isEmpty()
                ? follower.advance(fill.key().id(), fill.entry().header().tags(), fill.stamp())
                : fill.stamp();
        if (!stamp.isKnown()) {
            return completedFuture(Fill.Result.FENCED);
        }
        Attempt attempt = new Attempt(pipeline, fill, stamp);
        return pipeline.isClustered() || attempt.tags.size() > ScriptStep.MOST_TAGS
                ? attempt.inParts()
                : attempt.atOnce();
    }

    CompletableFuture<Outcome> swap(Pipeline pipeline, String id, long expected, Entry entry) {
        ScriptStep swap = new ScriptStep(
                Script.SWAP,
                id,
                ScriptStep.token(expected),
                ScriptStep.token(entry.header().token()),
                entry.value());
        return pipeline.run(swap.on(id, ENTRY)).thenApply(EntryWriter::outcome);
    }

    private static Outcome outcome(ScriptStep.Reply reply) {
        return OUTCOMES.get((int) reply.code());
    }

    private final class Attempt {

        private final Pipeline pipeline;
        private final Fill fill;
        private final String id;
        private final List<String> tags;
        private final String joinedTags;
        private final Stamp stamp;
        private final byte[] bytes;
        private final byte[] epoch;
        private final String exempt;
        private final long life;
        private final long extendedLife;

        /** The version of each tag that the entry need not be attached to. */
        private final long[] known;

        private final BusyTags.Request request;

        Attempt(Pipeline pipeline, Fill fill, Stamp stamp) {
            Header header = fill.entry().header();
            this.pipeline = pipeline;
            this.fill = fill;
            this.id = fill.key().id();
            this.tags = header.tags();
            this.joinedTags = KeyLayout.join(tags);
            this.stamp = stamp;
            // The entry is stored only if the fence finds no records but the writer's own, so it is valid as of the
            // last of those.
            long validAsOf = stamp.seq();
            for (long own : fill.exempt()) {
                validAsOf = Math.max(validAsOf, own);
            }
            this.bytes = format.bytes(fill.entry(), new Stamp(stamp.epoch(), validAsOf), joinedTags.getBytes(UTF_8));
            this.epoch = ScriptStep.token(stamp.epoch());
            this.exempt = fill.exempt().isEmpty()
                    ? ""
                    : fill.exempt().stream().map(String::valueOf).collect(Collectors.joining(",", ",", ","));
            long age = System.nanoTime() - header.storedAt();
            this.life = Math.max(1, TimeUnit.NANOSECONDS.toMillis(header.ttl() + header.grace() - age) + 1);
            this.extendedLife = TagSets.extended(life);
            this.request = busy.ask(life);
            this.known = busy.versionsOf(tags);
            for (int i = 0; i < known.length; i++) {
                EntryFormat.setVersion(bytes, i, known[i]);
            }
        }

        /** The script writes one run of versions into the entry, so it attaches the known tags within that run too. */
        CompletableFuture<Fill.Result> atOnce() {
            int from = 0;
            int to = known.length;
            while (from < to && known[from] != BusyTags.UNKNOWN) {
                from++;
            }
            while (from < to && known[to - 1] != BusyTags.UNKNOWN) {
                to--;
            }
            Arrays.fill(known, from, to, BusyTags.UNKNOWN);
            for (int i = from; i < to; i++) {
                EntryFormat.setVersion(bytes, i, fill.entry().header().token());
            }
            List<String> attached = tags.subList(from, to);
            ScriptStep step = new ScriptStep(
                    Script.FILL,
                    id,
                    KeyLayout.join(List.of(id, joinedTags)),
                    KeyLayout.join(attached),
                    EntryFormat.versionOffset(from),
                    epoch,
                    stamp.seq(),
                    exempt,
                    replaces(),
                    bytes,
                    life,
                    extendedLife,
                    ScriptStep.token(fill.lock()));
            step.on(id, ENTRY, LOCK).on(attached, VERSION, SET);
            return runAndUnlock(step.weighing(tags.size() + attached.size())).thenApply(reply -> {
                if (outcome(reply) == Outcome.FENCED) {
                    return Fill.Result.FENCED;
                }
                for (int i = 0; i < attached.size(); i++) {
                    busy.learn(attached.get(i), EntryFormat.version(reply.data(), i), request);
                }
                return result(outcome(reply), head(reply, attached.size() * Long.BYTES));
            });
        }

        CompletableFuture<Fill.Result> inParts() {
            CompletableFuture<byte[]> reserved = reserve();
            return attach().thenCompose(attached -> reserved.thenCompose(reservation -> fence().thenCompose(
                            head -> head < 0 ? completedFuture(Fill.Result.FENCED) : store(reservation, head))));
        }

        /** Gives the token of the reservation that came with the load lock, or else of a new one. */
        private CompletableFuture<byte[]> reserve() {
            Reservation held = locks.reservationOf(fill.lock());
            return held != null && held.lastsFor(tags.size())
                    ? completedFuture(ScriptStep.token(held.token()))
                    : pipeline.run(new ScriptStep(Script.RESERVE, id, Reservation.MILLIS + tags.size())
                                    .on(id, RESERVATION))
                            .thenApply(ScriptStep.Reply::data);
        }

        /** Puts the versions that are not known into the entry. */
        private CompletableFuture<?> attach() {
            Map<String, Integer> places = new LinkedHashMap<>();
            for (int i = 0; i < known.length; i++) {
                if (known[i] == BusyTags.UNKNOWN) {
                    places.put(tags.get(i), i);
                }
            }
            return Futures.each(pipeline.byShard(places.keySet()), group -> {
                ScriptStep step = new ScriptStep(Script.ATTACH, id, KeyLayout.join(group), life, extendedLife)
                        .on(group, VERSION, SET);
                return pipeline.run(step.weighing(2 * group.size())).thenAccept(reply -> {
                    for (int i = 0; i < group.size(); i++) {
                        long version = EntryFormat.version(reply.data(), i);
                        EntryFormat.setVersion(bytes, Objects.requireNonNull(places.get(group.get(i))), version);
                        busy.learn(group.get(i), version, request);
                    }
                });
            });
        }

        /** Gives the position up to which no tag was evicted, or a negative number if one was. */
        private CompletableFuture<Long> fence() {
            List<String> all = new ArrayList<>(tags);
            all.add(id);
            return Futures.each(
                            Pipeline.chunks(all),
                            chunk -> pipeline.run(
                                    new ScriptStep(Script.FENCE, KeyLayout.join(chunk), epoch, stamp.seq(), exempt)
                                            .weighing(chunk.size())))
                    .thenApply(replies -> replies.stream()
                            .mapToLong(reply -> head(reply, 0))
                            .min()
                            .orElseThrow());
        }

        private CompletableFuture<Fill.Result> store(byte[] reservation, long head) {
            ScriptStep step = new ScriptStep(
                    Script.STORE, id, reservation, replaces(), bytes, life, ScriptStep.token(fill.lock()));
            return runAndUnlock(step.on(id, ENTRY, RESERVATION, LOCK)).thenApply(reply -> result(outcome(reply), head));
        }

        /** Runs a step that releases the load lock, whatever its outcome. */
        private CompletableFuture<ScriptStep.Reply> runAndUnlock(ScriptStep step) {
            return pipeline.run(step).thenApply(reply -> {
                locks.forget(fill.lock());
                return reply;
            });
        }

        private Object replaces() {
            return fill.replaces() == Fill.ANY ? "*" : ScriptStep.token(fill.replaces());
        }

        private long head(ScriptStep.Reply reply, int from) {
            int length = reply.data().length - from;
            return length == 0 ? -1 : Long.parseLong(new String(reply.data(), from, length, UTF_8));
        }

        private Fill.Result result(Outcome outcome, long head) {
            if (outcome == Outcome.STORED || outcome == Outcome.REPLACED) {
                busy.stored(pipeline, id, tags, known, life);
            }
            return outcome == Outcome.FENCED
                    ? Fill.Result.FENCED
                    : new Fill.Result(outcome, new Stamp(stamp.epoch(), head));
        }
    }
}
