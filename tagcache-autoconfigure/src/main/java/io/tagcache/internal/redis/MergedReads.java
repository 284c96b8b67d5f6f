package io.tagcache.internal.redis;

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
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The reading half of the {@link Pipeline}. A key that several waiting reads want is fetched once.
 *
 * <p>A proxy may answer plain reads from a replica. So where there are replicas each command also fetches the log's
 * head, and one whose head is behind this node is repeated in a script, which goes to the primary. A node with no
 * lease may be behind too, so it reads in scripts from the start.
 */
final class MergedReads {

    private static final String MGET_SCRIPT = "return redis.call('MGET', unpack(KEYS))";
    private static final String HMGET_SCRIPT = "return redis.call('HMGET', KEYS[1], unpack(ARGV))";

    private final Link link;
    private final Supplier<Stamp> applied;
    private final String control;
    private final String headKey;
    private final int mostKeys;
    private final AtomicReference<@Nullable CompletableFuture<Stamp>> nextHead = new AtomicReference<>();
    private final Queue<Read> waiting = new ConcurrentLinkedQueue<>();

    MergedReads(Link link, KeyLayout layout, Supplier<Stamp> applied) {
        this.applied = applied;
        this.control = layout.control();
        this.headKey = layout.head();
        this.link = link;
        // Keys seldom share a slot, and a command with several is refused while their slot moves.
        this.mostKeys = link.isClustered() ? 1 : Pipeline.MOST_WEIGHT;
    }

    CompletableFuture<byte[][]> add(List<String> keys, int weight) {
        Read read = new Read(keys, weight);
        waiting.add(read);
        return read.values;
    }

    /** A single server keeps a copy of the head in a string. On Cluster each flush reads it from the control key. */
    CompletableFuture<WithHead> addWithHead(String key, int weight) {
        if (!link.isClustered()) {
            return add(List.of(key, headKey), weight).thenApply(values -> new WithHead(values[0], position(values[1])));
        }
        CompletableFuture<Stamp> head =
                Objects.requireNonNull(nextHead.updateAndGet(next -> next == null ? new CompletableFuture<>() : next));
        return add(List.of(key), weight).thenCombine(head, (values, last) -> new WithHead(values[0], last));
    }

    void flush() {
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
        // The head is fetched last, because each read that was just sent asked for it before it was queued.
        CompletableFuture<Stamp> head = nextHead.getAndSet(null);
        if (head != null) {
            boolean scripted = link.reads() == Link.Reads.SCRIPTED;
            CommandArgs<byte[], byte[]> args = arguments(scripted ? HMGET_SCRIPT : null, List.of(control))
                    .add("epoch")
                    .add("head");
            link.send(0, redis -> redis.dispatch(scripted ? CommandType.EVAL : CommandType.HMGET, values(), args))
                    .thenApply(MergedReads::position)
                    .whenComplete((position, error) -> head.complete(error == null ? position : Stamp.NONE));
        }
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
     * @param value null if the key is missing
     * @param head the position of the log's last record, or {@link Stamp#NONE} if it could not be read
     */
    @SuppressWarnings("ArrayRecordComponent") // Values can be large, and are neither copied nor compared.
    record WithHead(byte @Nullable [] value, Stamp head) {}

    private static final class Read {

        final List<String> keys;
        final int weight;
        final int[] positions;
        final CompletableFuture<byte[][]> values = new CompletableFuture<>();

        Read(List<String> keys, int weight) {
            this.keys = keys;
            this.weight = weight;
            this.positions = new int[keys.size()];
        }
    }

    /** Reads that are answered together. */
    private final class Round {

        private final List<Read> reads = new ArrayList<>();
        private final List<String> keys = new ArrayList<>();
        private final Map<String, Integer> positions = new HashMap<>();
        private final boolean large;
        private int weight;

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
            List<CompletableFuture<List<byte[]>>> parts = new ArrayList<>();
            for (int from = 0; from < keys.size(); from += mostKeys) {
                List<String> part = keys.subList(from, Math.min(keys.size(), from + mostKeys));
                Link.Reads way = link.reads();
                parts.add(way == Link.Reads.CHECKED ? fetchChecked(part) : fetch(part, way == Link.Reads.SCRIPTED));
            }
            Futures.all(parts).whenComplete((replies, error) -> {
                link.answer(reads.size(), i -> {
                    Read read = reads.get(i);
                    if (error == null) {
                        read.values.complete(pick(replies, read.positions));
                    } else {
                        read.values.completeExceptionally(error);
                    }
                });
            });
        }

        private CompletableFuture<List<byte[]>> fetchChecked(List<String> part) {
            Stamp known = applied.get();
            if (!known.isKnown()) {
                return fetch(part, true);
            }
            List<String> withHead = new ArrayList<>(part);
            withHead.add(headKey);
            return fetch(withHead, false).thenCompose(values -> {
                Stamp head = position(values.get(part.size()));
                if (head.covers(known)) {
                    return CompletableFuture.completedFuture(values);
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

        private byte[][] pick(List<List<byte[]>> replies, int[] wanted) {
            byte[][] values = new byte[wanted.length][];
            for (int i = 0; i < wanted.length; i++) {
                values[i] = replies.get(wanted[i] / mostKeys).get(wanted[i] % mostKeys);
            }
            return values;
        }
    }
}
