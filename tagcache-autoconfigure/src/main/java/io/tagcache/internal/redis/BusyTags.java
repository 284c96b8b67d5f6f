package io.tagcache.internal.redis;

import static io.tagcache.internal.redis.KeyLayout.SET;
import static io.tagcache.internal.redis.KeyLayout.VERSION;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.Stamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The tags that many of this node's fills share, such as a cache's name. A fill need not attach itself to one of those:
 * it takes the version that the node has seen, and the node adds many entries to the tag's set at once, a moment later.
 *
 * <p>A version is never used again, so one that is out of date can only make its entry a miss. Sets only serve to find
 * garbage, so a node that dies before it has added to them costs memory until the entries expire.
 */
final class BusyTags {

    static final long UNKNOWN = 0;

    /** How often {@link #list} is to run. */
    static final Duration PERIOD = Duration.ofMillis(250);

    /** The fills of one period that make a tag busy. It stays so until a period has fewer than {@link #FEW_FILLS}. */
    private static final int MANY_FILLS = 8;

    private static final int FEW_FILLS = 2;
    private static final int MOST_TAGS = 10_000;

    /** A version is used only if it will surely last until {@link #list} has extended its life. */
    private static final long LEAST_LIFE = Duration.ofSeconds(2).toNanos();

    private final LogFollower follower;
    private final Consumer<String> sweeper;
    private final Map<String, Tag> tags = new HashMap<>();

    BusyTags(LogFollower follower, Consumer<String> sweeper) {
        this.follower = follower;
        this.sweeper = sweeper;
    }

    /** Counts a fill with these tags, and returns the version of each, or {@link #UNKNOWN}. */
    synchronized long[] versionsOf(List<String> ids) {
        long now = System.nanoTime();
        long[] versions = new long[ids.size()];
        for (int i = 0; i < versions.length; i++) {
            Tag tag = tags.size() < MOST_TAGS ? tags.computeIfAbsent(ids.get(i), Tag::new) : tags.get(ids.get(i));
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
        Tag tag = tags.get(id);
        if (tag != null && (tag.fills >= MANY_FILLS || tag.version != UNKNOWN)) {
            tag.version = version;
            tag.asOf = from.asOf();
            tag.livesUntil = from.livesUntil();
        }
    }

    /** Notes that an entry was stored under those versions of its tags that are known, for this many milliseconds. */
    synchronized void stored(String keyId, List<String> ids, long[] versions, long life) {
        for (int i = 0; i < versions.length; i++) {
            if (versions[i] != UNKNOWN) {
                Tag tag = tags.computeIfAbsent(ids.get(i), Tag::new);
                tag.firstVersion = tag.unlisted.isEmpty() ? versions[i] : tag.firstVersion;
                tag.unlisted.add(keyId);
                tag.longestLife = Math.max(tag.longestLife, life);
            }
        }
    }

    /** Adds the stored entries to their tags' sets, and forgets the tags that are not busy. */
    CompletableFuture<?> list(Pipeline pipeline) {
        List<CompletableFuture<?>> answers = new ArrayList<>();
        List<Members> all = endPeriod();
        pipeline.together(() -> all.forEach(members -> answers.add(list(pipeline, members))));
        return CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new));
    }

    private synchronized List<Members> endPeriod() {
        List<Members> all = new ArrayList<>();
        tags.values().removeIf(tag -> {
            for (List<String> chunk : Pipeline.chunks(tag.unlisted)) {
                all.add(new Members(tag.alone.get(0), chunk, tag.firstVersion, tag.longestLife));
            }
            boolean idle = tag.fills < FEW_FILLS;
            tag.unlisted.clear();
            tag.longestLife = 0;
            tag.fills = 0;
            return idle;
        });
        return all;
    }

    private CompletableFuture<?> list(Pipeline pipeline, Members members) {
        String tag = members.tag();
        Request request = ask(members.life());
        ScriptStep step = new ScriptStep(
                Script.ENLIST, tag, KeyLayout.join(members.ids()), members.life(), TagSets.extended(members.life()));
        return pipeline.run(step.on(tag, VERSION, SET).weighing(members.ids().size()))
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

    private record Members(String tag, List<String> ids, long version, long life) {}

    private static final class Tag {
        final List<String> alone;
        final List<String> unlisted = new ArrayList<>(0);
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
    }
}
