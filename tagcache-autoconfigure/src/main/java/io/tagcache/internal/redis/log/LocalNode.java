package io.tagcache.internal.redis.log;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.connection.RedisSettings;
import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.StoreStatus;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The state of this node that outlives any one link: its id, its position in the log, and what it knows of the others. */
public final class LocalNode {
    public final RedisSettings settings;
    public final KeyLayout layout;
    public final LogFollower follower;
    public final LogCursor cursor;
    public final AckTracker acks;
    public final ServerClock clock = new ServerClock();

    /** Numbers the links, so that Redis can ignore a request that arrives late over an earlier one. */
    final AtomicLong links = new AtomicLong();

    /** It is new at each start, because several nodes may be restored from one snapshot of a stopped one. */
    public volatile long id;

    /** The nodes that had a lease at the last heartbeat. */
    public volatile List<StoreStatus.Node> members = List.of();

    /** Whether a node of version 0.2.0 or earlier was among them. */
    public volatile boolean sawOlderNodes;

    public LocalNode(RedisSettings settings, LogFollower follower) {
        this.settings = settings;
        this.layout = new KeyLayout(settings.keyPrefix());
        this.follower = follower;
        this.cursor = new LogCursor(follower);
        this.acks = new AckTracker(() -> id, settings.lease());
    }
}
