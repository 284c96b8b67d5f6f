package io.tagcache.internal.redis.outage;

import io.lettuce.core.RedisException;
import io.lettuce.core.ScriptOutputType;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.connection.RedisErrors;
import io.tagcache.internal.redis.connection.ServerIdentity;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.redis.log.LogReader.Mode;
import io.tagcache.internal.store.Futures;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.script.DigestUtils;

/**
 * Begins a new epoch when the servers may have lost an eviction, and only then. Its methods block.
 *
 * <p>A stock server shows a restart or a promotion in its {@link ServerIdentity}. One that does not is given a
 * <em>marker</em>: a script that names the epoch. From version 7, Redis neither saves nor replicates scripts, so a server
 * that has the marker is the process that was given it.
 */
public final class LossDetector {

    private final LocalNode self;
    private final OutageLog outages;
    private @Nullable ServerIdentity last;
    private long markedEpoch;

    private enum Marker {
        MISSING,
        /** It is there, but the server is one that may have loaded it from a snapshot. */
        INCONCLUSIVE,
        PRESENT
    }

    public LossDetector(LocalNode self, OutageLog outages) {
        this.self = self;
        this.outages = outages;
    }

    /** Joins the log over a new link. */
    public void join(LogReader log) {
        Link link = log.link();
        ServerIdentity servers = link.identity();
        // A change of servers begins a new epoch even if another node has already begun one there, because this node
        // may have sent evictions to the old servers since.
        boolean moved = last != null && !(servers.continues(last) && (servers.complete() || isSameProcess(link)));
        log.sync(moved ? Mode.RESET : Mode.JOIN).join();
        if (!servers.complete()) {
            if (last == null && find(link, epoch()) == Marker.MISSING) {
                log.sync(Mode.RESET).join();
            }
            markedEpoch = mark(link);
            if (!isSameProcess(link)) {
                outages.warnOnce("Redis is older than version 7 and INFO does not identify it, so tagcache empties the"
                        + " cache after every reconnect. Allow INFO, or upgrade Redis");
            }
        }
        last = servers;
    }

    /** Throws if the link's servers have changed, which a proxy allows without closing its connections. */
    public void verify(Link link) {
        link.verify();
        if (!link.identity().complete()) {
            // The new marker goes first, or a failover between the two commands would leave no trace.
            long current = epoch() == markedEpoch ? markedEpoch : mark(link);
            if (find(link, markedEpoch) == Marker.MISSING) {
                throw new RedisException("a primary has lost its scripts, as it does in a restart or a failover");
            }
            markedEpoch = current;
        }
    }

    private boolean isSameProcess(Link link) {
        Marker marker = find(link, markedEpoch);
        return marker == Marker.PRESENT
                || (marker == Marker.INCONCLUSIVE && link.identity().named());
    }

    private long epoch() {
        return self.cursor.applied().epoch();
    }

    /** Gives every shard the marker of the current epoch, and returns that epoch. */
    private long mark(Link link) {
        long epoch = epoch();
        Futures.each(
                        link.keysOfAllShards(),
                        key -> link.<Long>send(0, redis -> redis.eval(source(epoch), ScriptOutputType.INTEGER, key)))
                .join();
        return epoch;
    }

    private static Marker find(Link link, long epoch) {
        String digest = DigestUtils.sha1DigestAsHex(source(epoch));
        try {
            List<Long> modern = Futures.each(
                            link.keysOfAllShards(),
                            key -> link.<Long>send(0, redis -> redis.evalsha(digest, ScriptOutputType.INTEGER, key)))
                    .join();
            return modern.contains(0L) ? Marker.INCONCLUSIVE : Marker.PRESENT;
        } catch (CompletionException e) {
            if (RedisErrors.isUnknownScript(e)) {
                return Marker.MISSING;
            }
            throw e;
        }
    }

    /** Scripts have had {@code REDIS_VERSION} since version 7. */
    private static String source(long epoch) {
        return "return redis.REDIS_VERSION and 1 or 0 -- tagcache epoch " + epoch;
    }
}
