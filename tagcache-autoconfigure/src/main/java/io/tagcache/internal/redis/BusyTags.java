package io.tagcache.internal.redis;

import static io.tagcache.internal.redis.KeyLayout.SET;
import static io.tagcache.internal.redis.KeyLayout.VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.Stamp;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The tags that many of this node's fills share, such as a cache's name. A fill need not attach itself to one of those:
 * it takes the version that the node has seen, and the node adds many entries to the tag's set at once, a moment later.
 *
 * <p>A version is never used again, so one that is out of date can only make its entry a miss. Sets only serve to find
 * garbage, so a node that dies before it has added to them costs memory until the entries expire.
 */
final class BusyTags {

    static final long UNKNOWN = 0;

    /** The tags take turns in this many groups, so that listing them does not hold up other requests. */
    private static final int GROUPS = 96;

    /** The time from one group's turn to the next's. In a <em>period</em> of 250 ms, each group has one. */
    private static final long TURN = Duration.ofMillis(250).toNanos() / GROUPS;

    /** The fills of one period that make a tag busy. It stays so until a period has fewer than {@link #FEW_FILLS}. */
    private static final int MANY_FILLS = 8;

    private static final int FEW_FILLS = 2;
    /** A tag with this many unlisted entries does not wait for its turn, since a long list would hold up the server. */
    private static final int MOST_UNLISTED = 128;

    /** After this many additions to tags, the groups that are due are listed without waiting for the timer. */
    private static final int MOST_BETWEEN_TURNS = 1000;

    private static final int MOST_TAGS_IN_GROUP = 100;

    /** A version is used only if it will surely last until its next turn has extended its life. */
    private static final long LEAST_LIFE = Duration.ofSeconds(2).toNanos();

    private final LogFollower follower;
    private final Consumer<String> sweeper;
    private final List<Map<String, Tag>> groups =
            Stream.<Map<String, Tag>>generate(HashMap::new).limit(GROUPS).toList();
    private int turn;
    private int addedSinceTurn;
    private long turnedAt = System.nanoTime();

    BusyTags(LogFollower follower, Consumer<String> sweeper) {

        this.follower = follower;
        this.sweeper = sweeper;
    }

    /** Counts a fill with these tags, and returns the version of each, or {@link #UNKNOWN}. */
    synchronized long[] versionsOf(List<String> ids) {
        long now = System.nanoTime();
        long[] versions = new long[ids.size()];
        for (int i = 0; i < versions.length; i++) {
            Map<String, Tag> tags = groupOf(ids.get(i));
            Tag tag = tags.size() < MOST_TAGS_IN_GROUP
                    ? tags.computeIfAbsent(ids.get(i), Tag::new)
                    : tags.get(ids.get(i));
            if (tag != null) {
                tag.fills++;
                if (tag.version != UNKNOWN
                        && tag.livesUntil - now > LEAST_LIFE
                        && follower.notEvictedSince(tag.alone, tag.asOf)) {
                    versions[i] = tag.version;
                }
            }
        }
        return versions;
    }

    /** Begins a request that will give tags' versions, and will make them last for this many milliseconds. */
    Request ask(long life) {
        return new Request(follower.position(), System.nanoTime() + MILLISECONDS.toNanos(life));
    }

    /** Takes a tag's version from the answer to a request. */
    synchronized void learn(String id, long version, Request from) {
        Tag tag = groupOf(id).get(id);
        if (tag != null && (tag.fills >= MANY_FILLS || tag.version != UNKNOWN)) {
            tag.version = version;
            tag.asOf = from.asOf();
            tag.livesUntil = from.livesUntil();
        }
    }

    /** Notes that an entry was stored under those versions of its tags that are known, for this many milliseconds. */
    void stored(Pipeline pipeline, String keyId, List<String> ids, long[] versions, long life) {
        addUnlisted(keyId.getBytes(UTF_8), ids, versions, life).forEach(members -> list(pipeline, members));
    }

    /** Returns the lists that are to be sent now. */
    private synchronized List<Members> addUnlisted(byte[] keyId, List<String> ids, long[] versions, long life) {
        List<Members> due = new ArrayList<>();
        for (int i = 0; i < versions.length; i++) {
            if (versions[i] != UNKNOWN) {
                Tag tag = groupOf(ids.get(i)).computeIfAbsent(ids.get(i), Tag::new);
                tag.firstVersion = tag.unlisted.isEmpty() ? versions[i] : tag.firstVersion;
                tag.unlisted.add(keyId);
                addedSinceTurn++;
                tag.longestLife = Math.max(tag.longestLife, life);
                if (tag.unlisted.size() >= MOST_UNLISTED) {
                    due.add(tag.takeUnlisted());
                }
            }
        }
        if (addedSinceTurn >= MOST_BETWEEN_TURNS) {
            due.addAll(endDuePeriods());
        }
        return due;
    }

    /** The group must not depend on the low bits of the hash code alone, which also place a tag within its group. */
    private Map<String, Tag> groupOf(String id) {
        return groups.get(((id.hashCode() * 0x9E3779B9) >>> 16) % GROUPS);
    }

    /**
     * Adds the stored entries of the groups whose turn has come to their tags' sets, and forgets those of the tags that
     * are not busy. A timer calls it.
     */
    void listDue(Pipeline pipeline) {
        endDuePeriods().forEach(members -> list(pipeline, members));
    }

    private synchronized List<Members> endDuePeriods() {
        addedSinceTurn = 0;
        long due = (System.nanoTime() - turnedAt) / TURN;
        turnedAt += due * TURN;
        return endPeriods((int) Math.min(due, GROUPS));
    }

    /** Does the same for all groups. */
    CompletableFuture<?> listAll(Pipeline pipeline) {
        return Futures.each(
                endPeriods(GROUPS), members -> list(pipeline, members).thenApply(listed -> true));
    }

    private synchronized List<Members> endPeriods(int turns) {
        List<Members> all = new ArrayList<>();
        for (int i = 0; i < turns; i++) {
            turn = (turn + 1) % GROUPS;
            endPeriod(groups.get(turn), all);
        }
        return all;
    }

    private static void endPeriod(Map<String, Tag> tags, List<Members> all) {
        tags.values().removeIf(tag -> {
            if (!tag.unlisted.isEmpty()) {
                all.add(tag.takeUnlisted());
            }
            boolean idle = tag.fills < FEW_FILLS;
            tag.fills = 0;
            return idle;
        });
    }

    /** One script adds the members and sets the expiry, so a node that dies cannot leave a set that lasts for ever. */
    private CompletableFuture<?> list(Pipeline pipeline, Members members) {
        String tag = members.tag();
        Request request = ask(members.life());
        ScriptStep step = new ScriptStep(
                Script.EXTEND,
                tag,
                members.ids().size(),
                members.packed(),
                members.life(),
                TagSets.extended(members.life()));
        return pipeline.run(step.on(tag, VERSION, SET).weighing(members.ids().size() / 4))
                .thenAccept(reply -> {
                    long version = EntryFormat.version(reply.data(), 0);
                    learn(tag, version, request);
                    if (version != members.version()) {
                        // The tag has been evicted, and the sweep for that may have come before these members.
                        sweeper.accept(tag);
                    }
                });
    }

    /** What is known of the versions that a request gives: the log's position before it, and how long they will last. */
    record Request(Stamp asOf, long livesUntil) {}

    private record Members(String tag, List<byte[]> ids, long version, long life) {

        /** Returns the ids as {@code extend.lua} reads them. */
        byte[] packed() {
            ByteBuffer out = ByteBuffer.allocate(
                    ids.stream().mapToInt(id -> Integer.BYTES + id.length).sum());
            ids.forEach(id -> out.putInt(id.length).put(id));
            return out.array();
        }
    }

    private static final class Tag {
        final List<String> alone;
        final List<byte[]> unlisted = new ArrayList<>(0);
        int fills;
        long version = UNKNOWN;
        Stamp asOf = Stamp.NONE;
        long livesUntil;

        /** The version that the first of the unlisted entries has. */
        long firstVersion;

        long longestLife;

        Tag(String id) {
            this.alone = List.of(id);
        }

        Members takeUnlisted() {
            Members members = new Members(alone.get(0), List.copyOf(unlisted), firstVersion, longestLife);
            unlisted.clear();
            longestLife = 0;
            return members;
        }
    }
}
