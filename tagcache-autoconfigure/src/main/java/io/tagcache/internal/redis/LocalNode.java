package io.tagcache.internal.redis;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.LogFollower;
import java.util.concurrent.atomic.AtomicLong;

/** The state of this node that outlives any one link: its id, its position in the log and its waiting evictions. */
final class LocalNode {

    final long id = Header.newToken();
    final RedisSettings settings;
    final KeyLayout layout;
    final LogFollower follower;
    final LogCursor cursor;
    final AckTracker acks;
    final ServerClock clock = new ServerClock();
    final Intents intents = new Intents();

    /** Numbers the links, so that Redis can ignore an intent that arrives late over an earlier one. */
    final AtomicLong links = new AtomicLong();

    /** Whether the last heartbeat showed a node of version 0.2.0 or earlier. */
    volatile boolean sawOlderNodes;

    LocalNode(RedisSettings settings, LogFollower follower) {
        this.settings = settings;
        this.layout = new KeyLayout(settings.keyPrefix());
        this.follower = follower;
        this.cursor = new LogCursor(follower);
        this.acks = new AckTracker(id, settings.lease());
    }
}
