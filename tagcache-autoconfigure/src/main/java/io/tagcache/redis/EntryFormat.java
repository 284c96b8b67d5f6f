package io.tagcache.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tagcache.store.Header;
import io.tagcache.store.Stamp;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an entry in Redis. Numbers are big-endian, and times are milliseconds on the server's clock.
 *
 * <pre>
 *  0  token        8      24  own tags   4      52  valid as of  8
 *  8  epoch        8      28  stored at  8      60  a version of 16 digits for each tag
 * 16  tags         4      36  ttl        8          the tags' ids, joined
 * 20  size of ids  4      44  grace      8          the value
 * </pre>
 */
final class EntryFormat {

    static final int VERSION_SIZE = 16;

    private static final int FIXED_SIZE = 60;

    private final ServerClock clock;

    EntryFormat(ServerClock clock) {
        this.clock = clock;
    }

    /** Returns the part before the versions. */
    byte[] fixedPart(Header header, Stamp validAsOf, byte[] ids) {
        return ByteBuffer.allocate(FIXED_SIZE)
                .putLong(header.token())
                .putLong(validAsOf.epoch())
                .putInt(header.tags().size())
                .putInt(ids.length)
                .putInt(header.ownTags())
                .putLong(clock.toServerMillis(header.storedAt()))
                .putLong(NANOSECONDS.toMillis(header.ttl()))
                .putLong(NANOSECONDS.toMillis(header.grace()))
                .putLong(validAsOf.seq())
                .array();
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
                new IdList(start, (int) idsAt, idsSize, count),
                in.getInt(24),
                clock.toNanoTime(in.getLong(28)),
                MILLISECONDS.toNanos(in.getLong(36)),
                MILLISECONDS.toNanos(in.getLong(44)),
                length - (int) idsAt - idsSize);
    }

    /** Returns whether the entry was stored under these versions: those of {@code current} from {@code first} on. */
    static boolean hasVersions(byte[] entry, byte[][] current, int first) {
        for (int i = first, at = FIXED_SIZE; i < current.length; i++, at += VERSION_SIZE) {
            byte[] version = current[i];
            if (version == null || !Arrays.equals(entry, at, at + VERSION_SIZE, version, 0, version.length)) {
                return false;
            }
        }
        return true;
    }
}
