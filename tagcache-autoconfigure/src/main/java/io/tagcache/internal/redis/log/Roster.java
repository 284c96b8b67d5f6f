package io.tagcache.internal.redis.log;

import io.tagcache.internal.redis.batching.ScriptStep;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The members, as one heartbeat saw them.
 *
 * @param reply the log's state and the members' leases
 * @param rows the nodes that may have writes to finish
 * @param wasUnlisted whether this node was not among them, so that it must record its open intents again
 * @param hasOlderNodes whether a node of version 0.2.0 or earlier has a lease
 */
public record Roster(ControlReply reply, List<Row> rows, boolean wasUnlisted, boolean hasOlderNodes) {
    private static final int UNLISTED = 1;
    private static final int OLDER_NODES = 2;

    static Roster parse(ScriptStep.Reply answer) {
        ByteBuffer in = ByteBuffer.wrap(answer.data());
        List<Row> rows = new ArrayList<>();
        for (int count = in.getInt() / (4 * Long.BYTES); count > 0; count--) {
            rows.add(new Row(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
        }
        return new Roster(
                ControlReply.parse(in), rows, (answer.code() & UNLISTED) != 0, (answer.code() & OLDER_NODES) != 0);
    }

    public long now() {
        return reply.now();
    }

    public long epoch() {
        return reply.update().epoch();
    }

    /**
     * A node as Redis lists it. Times are milliseconds on the server's clock.
     *
     * @param node its id
     * @param currentUntil half a lease after its last heartbeat, or zero if it has left. Until then it has at least half a
     *     lease to reconnect before one of its evictions returns undelivered.
     * @param due when other nodes are next to perform its intents
     * @param passes how often they have done so
     */
    public record Row(long node, long currentUntil, long due, long passes) {
        public boolean hasLeft() {
            return currentUntil == 0;
        }

        public boolean isGone(long now) {
            return due <= now || passes > 0;
        }
    }
}
