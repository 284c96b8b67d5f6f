package io.tagcache.internal.redis.batching;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ValueListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Stamp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The reading half of the {@link Pipeline}. A key that several waiting reads want is fetched once.
 *
 * <p>A proxy may answer plain reads from a replica. So where there are replicas each command also fetches the log's
 * head, and one whose head is behind this node is repeated in a script, which goes to the primary. A node with no
 * lease may be behind too, so it reads in scripts from the start.
 */
public final class MergedReads {

    private static final String MGET_SCRIPT = "return redis.call('MGET', unpack(KEYS))";
    private static final String HMGET_SCRIPT = "return redis.call('HMGET', KEYS[1], unpack(ARGV))";

    private final Link link;
    private final Supplier<Stamp> applied;
    private final String control;
    private final String headKey;
    private final int mostKeys;
    private final Queue<Read> waiting = new ConcurrentLinkedQueue<>();

    MergedReads(Link link, KeyLayout layout, Supplier<Stamp> applied) {
        this.applied = applied;
        this.control = layout.control();
        this.headKey = layout.head();
        this.link = link;
        // Keys seldom share a slot, and a command with several is refused while their slot moves.
        this.mostKeys = link.isClustered() ? 1 : Pipeline.MOST_WEIGHT;
    }

    public CompletableFuture<Answer> add(Read read) {
        waiting.add(read);
        return read.answer;
    }

    public void flush() {
        Round small = new Round(false);
        Round large = null;
        for (Read read = waiting.poll(); read != null; read = waiting.poll()) {
            if (read.weight >= ScriptStep.LARGE) {
                large = (large == null ? new Round(true) : large).with(read);
            } else {
                small = small.with(read);
            }
        }
        small.send();
        if (large != null) {
            large.send();
        }
    }

    /** A single server keeps a copy of the head in a string. On Cluster it is read from the control key. */
    private CompletableFuture<Stamp> headOnCluster() {
        boolean scripted = link.reads() == Link.Reads.SCRIPTED;
        CommandArgs<byte[], byte[]> args = arguments(scripted ? HMGET_SCRIPT : null, List.of(control))
                .add("epoch")
                .add("head");
        return link.send(0, redis -> redis.dispatch(scripted ? CommandType.EVAL : CommandType.HMGET, values(), args))
                .thenApply(MergedReads::position)
                .exceptionally(error -> Stamp.NONE);
    }

    private static CommandArgs<byte[], byte[]> arguments(@Nullable String script, List<String> keys) {
        CommandArgs<byte[], byte[]> args = new CommandArgs<>(ByteArrayCodec.INSTANCE);
        if (script != null) {
            args.add(script).add(keys.size());
        }
        for (String key : keys) {
            args.addKey(key.getBytes(UTF_8));
        }
        return args;
    }

    private static ValueListOutput<byte[], byte[]> values() {
        return new ValueListOutput<>(ByteArrayCodec.INSTANCE);
    }

    private static Stamp position(List<byte[]> fields) {
        return fields.get(0) == null
                ? Stamp.NONE
                : new Stamp(ByteBuffer.wrap(fields.get(0)).getLong(), Long.parseLong(new String(fields.get(1), UTF_8)));
    }

    private static Stamp position(byte @Nullable [] head) {
        if (head == null || head.length != 2 * Long.BYTES) {
            return Stamp.NONE;
        }
        ByteBuffer in = ByteBuffer.wrap(head);
        return new Stamp(in.getLong(), in.getLong());
    }

    /**
     * A read, and how far the log had got when it was asked for.
     *
     * @param values null for each key that is missing
     * @param head the position of the log's last record, or {@link Stamp#NONE} if it was not asked for or could not be read
     */
    @SuppressWarnings("ArrayRecordComponent") // Values can be large, and are neither copied nor compared.
    public record Answer(byte[][] values, Stamp head) {}

    /** A request for some keys. One that is {@code fromPrimary} must see the latest fills, which the log's head does not show. */
    public static final class Read {

        final List<String> keys;
        final int weight;
        final int[] positions;
        final boolean withHead;
        final boolean fromPrimary;
        final CompletableFuture<Answer> answer = new CompletableFuture<>();

        public Read(List<String> keys, int weight, boolean withHead, boolean fromPrimary) {
            this.fromPrimary = fromPrimary;
            this.withHead = withHead;
            this.keys = keys;
            this.weight = weight;
            this.positions = new int[keys.size()];
        }

        byte[][] pick(List<byte[]> values) {
            byte[][] own = new byte[positions.length][];
            for (int i = 0; i < own.length; i++) {
                own[i] = values.get(positions[i]);
            }
            return own;
        }
    }

    /** Reads that are answered together. */
    private final class Round {

        private final List<Read> reads = new ArrayList<>();
        private final List<String> keys = new ArrayList<>();
        private final Map<String, Integer> positions = new HashMap<>();
        private final boolean large;
        private int weight;
        private boolean withHead;
        private boolean fromPrimary;

        Round(boolean large) {
            this.large = large;
        }

        /** Adds a read, and returns the round for the next one. A round that is full is sent. */
        Round with(Read read) {
            add(read);
            if (weight + keys.size() < Pipeline.MOST_WEIGHT) {
                return this;
            }
            send();
            return new Round(large);
        }

        private void add(Read read) {
            reads.add(read);
            weight += read.weight;
            withHead |= read.withHead;
            fromPrimary |= read.fromPrimary;
            for (int i = 0; i < read.positions.length; i++) {
                Integer known = positions.putIfAbsent(read.keys.get(i), keys.size());
                read.positions[i] = known == null ? keys.size() : known;
                if (known == null) {
                    keys.add(read.keys.get(i));
                }
            }
        }

        void send() {
            if (reads.isEmpty()) {
                return;
            }
            if (withHead && !link.isClustered()) {
                keys.add(headKey);
            }
            CompletableFuture<List<byte[]>> values = fetchAll();
            if (withHead && link.isClustered()) {
                CompletableFuture<Stamp> head = headOnCluster();
                values.whenComplete((all, error) -> head.thenAccept(position -> answer(all, position, error)));
            } else {
                values.whenComplete((all, error) -> answer(
                        all, withHead && error == null ? position(all.get(keys.size() - 1)) : Stamp.NONE, error));
            }
        }

        private void answer(List<byte[]> values, Stamp head, @Nullable Throwable error) {
            link.answer(reads.size(), i -> {
                Read read = reads.get(i);
                if (error == null) {
                    read.answer.complete(new Answer(read.pick(values), head));
                } else {
                    read.answer.completeExceptionally(error);
                }
            });
        }

        /** Gives the values of the round's keys, in their order. */
        private CompletableFuture<List<byte[]>> fetchAll() {
            if (keys.size() <= mostKeys) {
                return fetch(keys);
            }
            List<CompletableFuture<List<byte[]>>> parts = new ArrayList<>();
            for (int from = 0; from < keys.size(); from += mostKeys) {
                parts.add(fetch(keys.subList(from, Math.min(keys.size(), from + mostKeys))));
            }
            return Futures.all(parts).thenApply(replies -> {
                List<byte[]> values = new ArrayList<>(keys.size());
                replies.forEach(values::addAll);
                return values;
            });
        }

        private CompletableFuture<List<byte[]>> fetch(List<String> part) {
            Link.Reads way = link.reads();
            return way == Link.Reads.CHECKED && !fromPrimary
                    ? fetchChecked(part)
                    : fetch(part, way != Link.Reads.PLAIN);
        }

        private CompletableFuture<List<byte[]>> fetchChecked(List<String> part) {
            Stamp known = applied.get();
            if (!known.isKnown()) {
                return fetch(part, true);
            }
            List<String> checked = new ArrayList<>(part);
            checked.add(headKey);
            return fetch(checked, false).thenCompose(values -> {
                Stamp head = position(values.get(part.size()));
                if (head.covers(known)) {
                    return CompletableFuture.completedFuture(values.subList(0, part.size()));
                } else if (head.epoch() == known.epoch()) {
                    link.readAtLeast(Link.Reads.SCRIPTED);
                }
                return fetch(part, true);
            });
        }

        private CompletableFuture<List<byte[]>> fetch(List<String> part, boolean scripted) {
            CommandArgs<byte[], byte[]> args = arguments(scripted ? MGET_SCRIPT : null, part);
            CommandType type = scripted ? CommandType.EVAL : CommandType.MGET;
            return link.send(weight, large, redis -> redis.dispatch(type, values(), args));
        }
    }
}
