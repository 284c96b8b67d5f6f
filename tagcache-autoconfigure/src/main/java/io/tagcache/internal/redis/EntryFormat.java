package io.tagcache.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.nio.ByteBuffer;
import java.util.Arrays;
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
 * <p>A tag's version key holds those 8 bytes, and then the id of the tag's first member, if it has one.
 */
final class EntryFormat {

    private static final int VERSION_SIZE = 8;
    private static final int FIXED_SIZE = 60;

    private final ServerClock clock;

    EntryFormat(ServerClock clock) {
        this.clock = clock;
    }

    /** Returns an entry's bytes, with blank versions. */
    byte[] bytes(Entry entry, Stamp validAsOf, byte[] ids) {
        Header header = entry.header();
        int idsAt = FIXED_SIZE + header.tags().size() * VERSION_SIZE;
        return ByteBuffer.allocate(idsAt + ids.length + header.size())
                .putLong(header.token())
                .putLong(validAsOf.epoch())
                .putInt(header.tags().size())
                .putInt(ids.length)
                .putInt(header.ownTags())
                .putLong(clock.toServerMillis(header.storedAt()))
                .putLong(NANOSECONDS.toMillis(header.ttl()))
                .putLong(NANOSECONDS.toMillis(header.grace()))
                .putLong(validAsOf.seq())
                .position(idsAt)
                .put(ids)
                .put(entry.value())
                .array();
    }

    /** Returns where an entry has the version of its tag number {@code index}. */
    static int versionOffset(int index) {
        return FIXED_SIZE + index * VERSION_SIZE;
    }

    static void setVersion(byte[] entry, int index, long version) {
        ByteBuffer.wrap(entry).putLong(versionOffset(index), version);
    }

    /** Returns version number {@code index} of a script's reply, or 0 if it has none. */
    static long version(byte[] versions, int index) {
        return versions.length < (index + 1) * VERSION_SIZE
                ? 0
                : ByteBuffer.wrap(versions).getLong(index * VERSION_SIZE);
    }

    /** Returns the id in the value of a version key, which is empty if it has none. */
    static String firstMember(byte[] version) {
        int from = Math.min(VERSION_SIZE, version.length);
        return new String(version, from, version.length - from, UTF_8);
    }

    static long token(byte[] entry) {
        return entry.length < Long.BYTES
                ? Header.NO_TOKEN
                : ByteBuffer.wrap(entry).getLong();
    }

    /** Returns a position in the log up to which no eviction applies to the entry. */
    static Stamp validAsOf(byte[] entry) {
        ByteBuffer in = ByteBuffer.wrap(entry);
        return new Stamp(in.getLong(8), in.getLong(52));
    }

    static boolean isOfEpoch(byte[] entry, long epoch) {
        return entry.length >= FIXED_SIZE && ByteBuffer.wrap(entry).getLong(Long.BYTES) == epoch;
    }

    /**
     * Returns an entry's header, or null if the bytes are no entry.
     *
     * @param start the entry's bytes, at least up to its value
     * @param length the length of the whole entry
     */
    @Nullable
    Header header(byte[] start, int length) {
        if (start.length < FIXED_SIZE) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(start);
        int count = in.getInt(16);
        int idsSize = in.getInt(20);
        long idsAt = FIXED_SIZE + (long) count * VERSION_SIZE;
        if (count < 1 || idsSize < 0 || idsAt + idsSize > start.length) {
            return null;
        }
        return new Header(
                in.getLong(0),
                new LazyIdList(start, (int) idsAt, idsSize, count),
                in.getInt(24),
                clock.toNanoTime(in.getLong(28)),
                MILLISECONDS.toNanos(in.getLong(36)),
                MILLISECONDS.toNanos(in.getLong(44)),
                length - (int) idsAt - idsSize);
    }

    /** Returns whether the entry was stored under these versions: those of {@code current} from {@code first} on. */
    static boolean hasVersions(byte[] entry, byte[][] current, int first) {
        return firstChanged(entry, current, first) < 0;
    }

    /** Returns the number of the entry's first tag whose version has changed, or -1. It takes what {@link #hasVersions} does. */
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
