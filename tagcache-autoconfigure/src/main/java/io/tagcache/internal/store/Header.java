package io.tagcache.internal.store;

import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * All that is known of an entry but its value. Times are in nanoseconds, on this JVM's monotonic clock.
 *
 * @param token identifies this write of the entry
 * @param tags the ids of its tags: the cache's, then its own, then those that it inherited; not its key's
 * @param ownTags how many of the tags were not inherited
 * @param storedAt when it was written
 * @param ttl for how long it is a hit
 * @param grace for how much longer it may stand in for a load that fails
 * @param size the size of its value in bytes
 */
public record Header(long token, List<String> tags, int ownTags, long storedAt, long ttl, long grace, int size) {

    /** Stands for the token of an entry that is not there. */
    public static final long NO_TOKEN = 0;

    /** Threads' generators repeat themselves in nodes that are restored from one snapshot, and this tells their tokens apart. */
    private static volatile long salt;

    /** Returns a positive number that is, in effect, never returned twice on any node. */
    public static long newToken() {
        return Math.max(1, (ThreadLocalRandom.current().nextLong() ^ salt) >>> 1);
    }

    /** Makes the tokens that follow independent of those of any copy of this process. */
    public static void reseedTokens() {
        salt = new SecureRandom().nextLong();
    }

    public boolean isFresh(long now) {
        return now - storedAt < ttl;
    }

    public boolean isKept(long now) {
        return now - storedAt < ttl + grace;
    }

    /** Takes the id of the entry's key, and returns it together with the same key in no scope, if it is in one. */
    public List<String> namesOf(String keyId) {
        return tags.size() > 1 && Scope.isScopedForm(keyId, tags.get(1)) ? List.of(keyId, tags.get(1)) : List.of(keyId);
    }

    /** Returns the header of another value with the same tags and expiry. */
    public Header rewritten(int newSize) {
        return new Header(newToken(), tags, ownTags, storedAt, ttl, grace, newSize);
    }
}
