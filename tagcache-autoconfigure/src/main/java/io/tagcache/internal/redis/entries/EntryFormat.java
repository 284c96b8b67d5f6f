package io.tagcache.internal.redis.entries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.log.ServerClock;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an entry in Redis. Numbers are big-endian, and times are milliseconds on the server's clock.
 *
 * <pre>
 *  0  token        8      24  own tags   4      52  valid as of  8
 *  8  epoch        8      28  stored at  8      60  a version of 8 bytes for each tag
 * 16  tags         4      36  ttl        8          the tags' ids, joined
 * 20  size of ids  4      44  grace      8          the value
 * </pre>
 *
 * <p>A <em>young</em> entry has zeros for versions, and its key's id as its last tag, so that a node of any version that asks
 * the log about its tags finds an eviction of the key too. Its {@link Header} leaves that tag out. Promotion fills the room of that tag with
 * separators, so that the value need not be moved.
 *
 * <p>A tag's version key holds those 8 bytes, and then the id of the tag's first member, if it has one.
 */
public final class EntryFormat {

    private static final int VERSION_SIZE = 8;
    private static final int FIXED_SIZE = 60;

    private final ServerClock clock;

    public EntryFormat(ServerClock clock) {
        this.clock = clock;
    }

    /** Returns the bytes of a young entry. */
    byte[] young(String keyId, Entry entry, Stamp validAsOf) {
        Header header = entry.header();
        String ids = KeyLayout.join(List.of(KeyLayout.join(header.tags()), keyId));
        return write(header, validAsOf, new long[header.tags().size() + 1], ids, entry.value());
    }

    /** Returns the bytes that replace those of a young entry up to its value. */
    byte[] promoted(String keyId, Header header, Stamp validAsOf, long[] versions) {
        String padding = KeyLayout.SEPARATOR.repeat(VERSION_SIZE + 1 + keyId.getBytes(UTF_8).length);
        return write(header, validAsOf, versions, KeyLayout.join(header.tags()) + padding, new byte[0]);
    }

    private byte[] write(Header header, Stamp validAsOf, long[] versions, String joinedIds, byte[] value) {
        byte[] ids = joinedIds.getBytes(UTF_8);
        ByteBuffer out = ByteBuffer.allocate(FIXED_SIZE + versions.length * VERSION_SIZE + ids.length + value.length)
                .putLong(header.token())
                .putLong(validAsOf.epoch())
                .putInt(versions.length)
                .putInt(ids.length)
                .putInt(header.ownTags())
                .putLong(clock.toServerMillis(header.storedAt()))
                .putLong(NANOSECONDS.toMillis(header.ttl()))
                .putLong(NANOSECONDS.toMillis(header.grace()))
                .putLong(validAsOf.seq());
        for (long version : versions) {
            out.putLong(version);
        }
        return out.put(ids).put(value).array();
    }

    /** Returns for how many more milliseconds the entry is to be kept, which is at least one. */
    static long lifeOf(Header header) {
        long age = System.nanoTime() - header.storedAt();
        return Math.max(1, NANOSECONDS.toMillis(header.ttl() + header.grace() - age) + 1);
    }

    /** Takes the bytes of an entry that has a {@link #header}. */
    public static boolean isYoung(byte[] entry) {
        return ByteBuffer.wrap(entry).getLong(FIXED_SIZE) == 0;
    }

    /** Returns the token that an entry or a version begins with. */
    public static long token(byte[] entry) {
        return entry.length < Long.BYTES
                ? Header.NO_TOKEN
                : ByteBuffer.wrap(entry).getLong();
    }

    /** Returns a position in the log up to which no eviction applies to the entry. */
    static Stamp validAsOf(byte[] entry) {
        ByteBuffer in = ByteBuffer.wrap(entry);
        return new Stamp(in.getLong(8), in.getLong(52));
    }

    /**
     * Returns an entry's header, or null if the bytes are no entry.
     *
     * @param start the entry's bytes, at least up to its value
     * @param length the length of the whole entry
     */
    @Nullable
    public Header header(byte[] start, int length) {
        if (start.length < FIXED_SIZE) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(start);
        int count = in.getInt(16);
        int idsSize = in.getInt(20);
        long idsAt = FIXED_SIZE + (long) count * VERSION_SIZE;
        if (count < 1 || idsSize < 0 || idsAt + idsSize > start.length || (count == 1 && isYoung(start))) {
            return null;
        }
        return new Header(
                in.getLong(0),
                new LazyIdList(start, (int) idsAt, idsSize, isYoung(start) ? count - 1 : count),
                in.getInt(24),
                clock.toNanoTime(in.getLong(28)),
                MILLISECONDS.toNanos(in.getLong(36)),
                MILLISECONDS.toNanos(in.getLong(44)),
                length - (int) idsAt - idsSize);
    }

    /** Returns the number of the entry's first tag whose version is not that in {@code current}, from {@code first} on, or -1. */
    static int firstChanged(byte[] entry, byte[][] current, int first) {
        for (int i = first, at = FIXED_SIZE; i < current.length; i++, at += VERSION_SIZE) {
            byte[] version = current[i];
            if (version == null
                    || version.length < VERSION_SIZE
                    || !Arrays.equals(entry, at, at + VERSION_SIZE, version, 0, VERSION_SIZE)) {
                return i - first;
            }
        }
        return -1;
    }
}
