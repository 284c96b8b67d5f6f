package io.tagcache.redis;

import static io.tagcache.redis.KeyLayout.ENTRY;
import static io.tagcache.redis.KeyLayout.LOCK;
import static io.tagcache.redis.KeyLayout.VERSION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.store.Entry;
import io.tagcache.store.Found;
import io.tagcache.store.Header;
import io.tagcache.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads entries. One is valid if it is of this epoch and each of its tags still has the version that it names. */
final class Reads {

    private static final int MISSING = 0;
    private static final int VALID = 1;
    private static final int LOCKED = 3;

    private final Member member;
    private final KeyLayout layout;
    private final EntryFormat format;

    /** The weight of recent entries, so that reads of large ones are merged less. A lost update does no harm. */
    private int entryWeight;

    Reads(Member member, EntryFormat format) {
        this.member = member;
        this.layout = member.layout;
        this.format = format;
    }

    CompletableFuture<Found> read(Pipeline pipeline, String id, @Nullable List<String> expectedTags) {
        if (expectedTags == null && !pipeline.isClustered()) {
            // The script follows the entry to its versions in the same round trip.
            return claim(pipeline, id, Header.NO_TOKEN, Store.NO_LOCK);
        }
        List<String> expected = expectedTags == null ? List.of() : expectedTags;
        List<String> keys = new ArrayList<>(expected.size() + 1);
        keys.add(layout.key(ENTRY, id));
        return pipeline.get(addVersionKeys(keys, expected), entryWeight).thenCompose(values -> {
            byte[] bytes = values[0];
            Header header = bytes != null && isCurrent(bytes) ? format.header(bytes, bytes.length) : null;
            if (header == null) {
                return completedFuture(Found.missing(bytes == null ? Header.NO_TOKEN : EntryFormat.token(bytes)));
            }
            boolean guessed = header.tags().equals(expected);
            boolean matches = guessed && EntryFormat.hasVersions(bytes, values, 1);
            // Another shard may have given its version before a fill, and this one its entry after it.
            return matches || (guessed && !pipeline.isClustered())
                    ? completedFuture(found(header, bytes, matches))
                    : isValid(pipeline, header, bytes).thenApply(valid -> found(header, bytes, valid));
        });
    }

    CompletableFuture<Found> claim(Pipeline pipeline, String id, long rejected, long lock) {
        Step claim = new Step(
                        Script.ENTRIES,
                        "claim",
                        id,
                        Step.token(member.cursor.applied().epoch()),
                        Step.token(rejected),
                        Step.token(lock),
                        member.settings.lockExpiry().toMillis())
                .on(id, ENTRY, LOCK)
                .weighing(entryWeight + 4);
        return pipeline.run(claim).thenCompose(reply -> {
            byte[] bytes = reply.data();
            long token = EntryFormat.token(bytes);
            if (reply.code() == MISSING || reply.code() == LOCKED) {
                return completedFuture(
                        new Found(reply.code() == LOCKED ? Found.State.LOCKED : Found.State.MISSING, null, token));
            }
            Header header = format.header(bytes, bytes.length);
            if (header == null) {
                return claim(pipeline, id, token, lock);
            }
            return (reply.code() == VALID ? completedFuture(true) : isValid(pipeline, header, bytes))
                    .thenCompose(valid ->
                            valid ? completedFuture(found(header, bytes, true)) : claim(pipeline, id, token, lock));
        });
    }

    /** Looks at an entry without fetching its value. */
    CompletableFuture<Inspected> inspect(Pipeline pipeline, String id) {
        Step step = new Step(Script.ENTRIES, "header", id).on(id, ENTRY).weighing(2);
        return pipeline.run(step).thenCompose(reply -> {
            Header header = format.header(reply.data(), (int) reply.code());
            if (header == null || !isCurrent(reply.data())) {
                return completedFuture(new Inspected(id, header, false));
            }
            return isValid(pipeline, header, reply.data()).thenApply(valid -> new Inspected(id, header, valid));
        });
    }

    private boolean isCurrent(byte[] entry) {
        return EntryFormat.isOfEpoch(entry, member.cursor.applied().epoch());
    }

    private CompletableFuture<Boolean> isValid(Pipeline pipeline, Header header, byte[] start) {
        return pipeline.get(addVersionKeys(new ArrayList<>(), header.tags()), 0)
                .thenApply(versions -> EntryFormat.hasVersions(start, versions, 0));
    }

    private List<String> addVersionKeys(List<String> keys, List<String> tags) {
        for (String tag : tags) {
            keys.add(layout.key(VERSION, tag));
        }
        return keys;
    }

    private Found found(Header header, byte[] bytes, boolean valid) {
        entryWeight = Math.max(Step.weightOf(bytes.length) + header.tags().size() / 8, entryWeight * 7 / 8);
        return valid ? Found.valid(new Entry(header, bytes)) : Found.missing(header.token());
    }

    /**
     * What lies under a key.
     *
     * @param id the key's id
     * @param header null if there is no entry
     * @param valid whether there is one that has not been evicted
     */
    record Inspected(String id, @Nullable Header header, boolean valid) {

        boolean has(String tag) {
            return valid && header != null && header.tags().contains(tag);
        }
    }
}
