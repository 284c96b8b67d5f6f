package io.tagcache.redis;

import io.tagcache.store.Header;
import io.tagcache.store.LogFollower;

/** This node as a reader of the log: the state that outlives any one link. */
final class Member {

    final long id = Header.newToken();
    final RedisSettings settings;
    final KeyLayout layout;
    final LogFollower follower;
    final LogCursor cursor;
    final AckWaits waits;
    final ServerClock clock = new ServerClock();

    Member(RedisSettings settings, LogFollower follower) {
        this.settings = settings;
        this.layout = new KeyLayout(settings.keyPrefix());
        this.follower = follower;
        this.cursor = new LogCursor(follower);
        this.waits = new AckWaits(id, settings.lease());
    }
}
