package io.tagcache.internal.redis.garbage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.StoreStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Lists the sweeps that nodes still owe in a set in Redis, so that others take them over from a node that has gone. It
 * is written in the background, and no eviction waits for it. A record is the node's id, a number, the tag, and the
 * tag's first member.
 */
public final class SweepJournal {

    private static final int RECORDS_AT_ONCE = 500;
    private static final long LIFE_MILLIS = Duration.ofDays(1).toMillis();

    private final byte[] key;
    private final LocalNode self;
    private final AtomicLong numbers = new AtomicLong();
    private final Queue<Owed> begun = new ConcurrentLinkedQueue<>();
    private final Queue<Owed> finished = new ConcurrentLinkedQueue<>();

    SweepJournal(LocalNode self) {
        this.key = self.layout.sweeps().getBytes(UTF_8);
        this.self = self;
    }

    /** Returns the record of a sweep that is now owed. */
    Owed begin(String tag, String first) {
        Owed record = new Owed(numbers.incrementAndGet(), tag, first);
        begun.add(record);
        return record;
    }

    void finish(Owed record) {
        finished.add(record);
    }

    /** Sends some of the changes. A record that is lost on the way costs memory or a second sweep. */
    public CompletableFuture<?> write(Link link) {
        List<CompletableFuture<?>> sent = new ArrayList<>();
        byte[][] added = take(begun);
        if (added.length > 0) {
            sent.add(link.send(0, redis -> redis.sadd(key, added)));
            sent.add(link.send(0, redis -> redis.pexpire(key, LIFE_MILLIS)));
        }
        // A removal must not overtake its addition.
        byte[][] removed = begun.isEmpty() ? take(finished) : new byte[0][];
        if (removed.length > 0) {
            sent.add(link.send(0, redis -> redis.srem(key, removed)));
        }
        return CompletableFuture.allOf(sent.toArray(CompletableFuture[]::new));
    }

    /** Writes all changes. It blocks, and throws if Redis fails. */
    public void flush(Link link) {
        while (!begun.isEmpty() || !finished.isEmpty()) {
            write(link).join();
        }
    }

    /**
     * Takes some records of nodes that have no lease, and gives their tags and first members to the sweeper. Returns
     * whether there were any. It blocks, and throws if Redis fails.
     */
    boolean adopt(LogReader log, BiConsumer<String, String> sweeper) {
        Link link = log.link();
        List<String> living = Stream.concat(
                        Stream.of(node()), self.members.stream().map(StoreStatus.Node::id))
                .toList();
        List<byte[]> orphans = link.send(0, redis -> redis.srandmember(key, RECORDS_AT_ONCE)).join().stream()
                .filter(record -> !living.contains(fields(record).get(0)))
                .toList();
        // Of the nodes that find a record, the one that removes it does the work.
        Futures.each(
                        orphans,
                        record -> link.send(0, redis -> redis.srem(key, record)).thenAccept(removed -> {
                            List<String> fields = fields(record);
                            if (removed > 0) {
                                sweeper.accept(fields.get(2), fields.get(3));
                            }
                        }))
                .join();
        return !orphans.isEmpty();
    }

    private String node() {
        return HexFormat.of().toHexDigits(self.id);
    }

    private static List<String> fields(byte[] record) {
        return KeyLayout.split(new String(record, UTF_8));
    }

    private byte[][] take(Queue<Owed> records) {
        return Stream.generate(records::poll)
                .limit(RECORDS_AT_ONCE)
                .takeWhile(Objects::nonNull)
                .map(record ->
                        KeyLayout.join(List.of(node(), String.valueOf(record.number()), record.tag(), record.first())))
                .map(text -> text.getBytes(UTF_8))
                .toArray(byte[][]::new);
    }

    /** A sweep that this node owes. */
    record Owed(long number, String tag, String first) {}
}
