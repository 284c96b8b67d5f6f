package io.tagcache.internal.redis.garbage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.entries.EntryInspector;
import io.tagcache.internal.redis.entries.Validator;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.History;
import io.tagcache.internal.store.Scope;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log in Redis. An evicted entry tells which of its tags was evicted, but only until it is swept, a second later.
 * The sweep therefore leaves a <em>note</em> beside the log: the length and the text of the tag's id, the number of keys, and
 * a checksum of each key's id. Notes take 256 KB at most, and the newest replace the oldest.
 */
public final class RedisHistory implements History {

    /** The keys of one note, which with the longest id fit one of the script's fields. */
    private static final int MOST_KEYS_IN_NOTE = 1000;

    private static final int FIELD_BYTES = 8192;

    /** What one turn of the sweeper may note, so that notes add little to a large sweep. */
    private static final int MOST_UNSENT_KEYS = 20_000;

    private static final int MOST_SCOPES = 20;

    private final Supplier<@Nullable LogReader> link;
    private final EntryInspector inspector;
    private Map<String, List<String>> unsent = new HashMap<>();
    private int unsentKeys;

    /** The supplier gives null in an outage. */
    RedisHistory(Supplier<@Nullable LogReader> link, EntryInspector inspector) {
        this.link = link;
        this.inspector = inspector;
    }

    /** Is told of an evicted entry that is removed. */
    synchronized void swept(String keyId, Header header, String evictedBy) {
        if (unsentKeys < MOST_UNSENT_KEYS) {
            List<String> names = header.namesOf(keyId);
            unsent.computeIfAbsent(evictedBy, tag -> new ArrayList<>()).addAll(names);
            unsentKeys += names.size();
        }
    }

    private synchronized Map<String, List<String>> takeUnsent() {
        Map<String, List<String>> taken = unsent;
        unsent = new HashMap<>();
        unsentKeys = 0;
        return taken;
    }

    /** Sends the notes on the entries that have been swept since the last time. */
    void sendNotes(LogReader log) {
        Map<String, List<String>> notes = takeUnsent();
        if (notes.isEmpty()) {
            return;
        }
        ByteBuffer field = ByteBuffer.allocate(FIELD_BYTES);
        notes.forEach((tag, keys) -> {
            byte[] id = tag.getBytes(UTF_8);
            for (int from = 0; from < keys.size(); from += MOST_KEYS_IN_NOTE) {
                List<String> some = keys.subList(from, Math.min(keys.size(), from + MOST_KEYS_IN_NOTE));
                if (field.remaining() < id.length + Integer.BYTES * (2 + some.size())) {
                    send(log, field);
                }
                field.putInt(id.length).put(id).putInt(some.size());
                some.forEach(key -> field.putInt(checksum(key)));
            }
        });
        send(log, field);
    }

    private static void send(LogReader log, ByteBuffer field) {
        run(log, "note", bytes(field.flip(), field.limit()));
        field.clear();
    }

    @Override
    public CompletableFuture<List<Eviction>> recent(int limit) {
        return attempt(log -> run(log, "recent", limit).thenApply(RedisHistory::records));
    }

    @Override
    public CompletableFuture<Optional<Eviction>> last(String id) {
        return attempt(log -> run(log, "last", id).thenApply(RedisHistory::records))
                .thenApply(found ->
                        found.stream().findFirst().map(record -> new Eviction(record.seq(), record.at(), List.of(id))));
    }

    @Override
    public CompletableFuture<List<String>> causes(List<String> keyIds) {
        return attempt(log -> Futures.each(keyIds, key -> unswept(log.pipeline(), key))
                .thenCompose(lists -> run(log, "notes", "").thenApply(notes -> {
                    List<String> exact = lists.stream().flatMap(List::stream).toList();
                    // A note may be about an earlier entry under the key.
                    return exact.isEmpty() ? noted(notes, keyIds) : exact;
                })));
    }

    /** An entry in a scope is listed under its key in no scope. */
    private CompletableFuture<List<String>> unswept(Pipeline pipeline, String key) {
        return TagSets.sample(pipeline, key, MOST_SCOPES)
                .thenApply(members -> Stream.concat(
                                Stream.of(key), members.stream().filter(id -> Scope.isScopedForm(id, key)))
                        .toList())
                .thenCompose(ids -> Futures.each(ids, id -> inspector.fetch(pipeline, id)))
                .thenCompose(found -> Futures.each(
                        found.stream().flatMap(Optional::stream).toList(), entry -> inspector.judge(pipeline, entry)))
                .thenApply(verdicts -> verdicts.stream()
                        .filter(verdict -> !verdict.equals(Validator.VALID))
                        .toList());
    }

    private static List<String> noted(ByteBuffer notes, List<String> keyIds) {
        Set<Integer> wanted = keyIds.stream().map(RedisHistory::checksum).collect(Collectors.toSet());
        Set<String> tags = new LinkedHashSet<>();
        while (notes.hasRemaining()) {
            String tag = new String(bytes(notes, notes.getInt()), UTF_8);
            for (int keys = notes.getInt(); keys > 0; keys--) {
                if (wanted.contains(notes.getInt())) {
                    tags.add(tag);
                }
            }
        }
        return List.copyOf(tags);
    }

    /** Reads records, each of which is its number, its length, its time and its ids. */
    private static List<Eviction> records(ByteBuffer in) {
        List<Eviction> records = new ArrayList<>();
        while (in.hasRemaining()) {
            long seq = in.getLong();
            int idsLength = in.getInt() - Long.BYTES;
            Instant at = Instant.ofEpochMilli(in.getLong());
            records.add(new Eviction(seq, at, KeyLayout.split(new String(bytes(in, idsLength), UTF_8))));
        }
        return records;
    }

    private static byte[] bytes(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    private static int checksum(String keyId) {
        CRC32C checksum = new CRC32C();
        checksum.update(keyId.getBytes(UTF_8));
        return (int) checksum.getValue();
    }

    private <T> CompletableFuture<List<T>> attempt(Function<LogReader, CompletableFuture<List<T>>> read) {
        LogReader log = link.get();
        return log == null ? completedFuture(List.of()) : read.apply(log).exceptionally(error -> List.of());
    }

    private static CompletableFuture<ByteBuffer> run(LogReader log, String action, Object argument) {
        return log.pipeline()
                .run(log.step(Script.HISTORY, action, argument))
                .thenApply(reply -> ByteBuffer.wrap(reply.data()));
    }
}
