package io.tagcache.internal.redis.log;

import io.tagcache.internal.redis.log.ControlReply.Update;
import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.Stamp;
import java.util.List;

/** Tracks how far this node has read the log, and gives each record to the follower once and in order. */
public final class LogCursor {

    private final LogFollower follower;
    private volatile Stamp applied = Stamp.NONE;

    private volatile long tagsApplied;

    LogCursor(LogFollower follower) {
        this.follower = follower;
    }

    public Stamp applied() {
        return applied;
    }

    /** Counts the tags of all records that this node has applied. */
    public long tagsApplied() {
        return tagsApplied;
    }

    /** Applies the records of an update. Returns false, and does nothing, if earlier records are missing. */
    public synchronized boolean offer(Update update) {
        if (update.epoch() != applied.epoch() || update.from() > applied.seq()) {
            return false;
        }
        long seq = update.from();
        for (List<String> tags : update.records()) {
            if (++seq > applied.seq()) {
                follower.apply(seq, tags);
                tagsApplied += tags.size();
            }
        }
        long reached = Math.max(seq, applied.seq());
        follower.settle(Math.min(update.settled(), reached));
        applied = new Stamp(update.epoch(), reached);
        return true;
    }

    /**
     * Applies the reply to a sync. If it leaves a gap, Redis no longer has those records, and the follower restarts.
     */
    public synchronized void accept(Update update) {
        if (!offer(update)) {
            Stamp start = new Stamp(update.epoch(), update.from());
            follower.restart(start);
            applied = start;
            offer(update);
        }
    }
}
