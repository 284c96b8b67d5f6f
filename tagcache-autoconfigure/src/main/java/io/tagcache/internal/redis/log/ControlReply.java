package io.tagcache.internal.redis.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.internal.redis.batching.KeyLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the steps on the log return. Times are milliseconds on the clock of the server with the control key.
 *
 * @param now that clock's time
 * @param quietUntil until when nodes that are not listed may hold leases of an earlier epoch
 * @param leases the nodes that have sent a heartbeat lately
 * @param update the log's state, and some of its records
 * @param contested after an eviction, its tags that had been logged after the given stamp
 * @param dropped after an eviction, its tags that had a version, and so may have entries to sweep, each with its
 *     first member
 */
public record ControlReply(
        long now,
        long quietUntil,
        List<Lease> leases,
        Update update,
        List<String> contested,
        Map<String, String> dropped) {

    static ControlReply parse(ByteBuffer in) {
        long now = in.getLong();
        long quietUntil = in.getLong();
        List<Lease> leases = new ArrayList<>();
        for (int count = in.getInt() / (3 * Long.BYTES); count > 0; count--) {
            leases.add(new Lease(in.getLong(), in.getLong(), in.getLong()));
        }
        return new ControlReply(now, quietUntil, leases, Update.parse(in), ids(in), pairs(ids(in)));
    }

    private static Map<String, String> pairs(List<String> ids) {
        Map<String, String> pairs = new HashMap<>();
        for (int i = 0; i < ids.size(); i += 2) {
            pairs.put(ids.get(i), ids.get(i + 1));
        }
        return pairs;
    }

    private static List<String> ids(ByteBuffer in) {
        if (!in.hasRemaining()) {
            return List.of();
        }
        byte[] text = new byte[in.getInt()];
        in.get(text);
        return KeyLayout.split(new String(text, UTF_8));
    }

    /**
     * A node's lease.
     *
     * @param node its id
     * @param until when it ends
     * @param applied the record that the node had applied at its last heartbeat; negative if it has no near cache
     */
    public record Lease(long node, long until, long applied) {

        public boolean isNear() {
            return applied >= 0;
        }
    }

    /**
     * A part of the log. A published notice is the id of the evicting node, followed by this.
     *
     * @param epoch the log's name
     * @param from the position before the first of the records
     * @param head the log's last record, which may lie beyond these
     * @param settled the position up to which every eviction has finished
     * @param records the tags of consecutive records
     */
    public record Update(long epoch, long from, long head, long settled, List<List<String>> records) {

        static Update parse(ByteBuffer in) {
            Update update = new Update(in.getLong(), in.getLong(), in.getLong(), in.getLong(), new ArrayList<>());
            for (int count = in.getInt(); count > 0; count--) {
                update.records.add(ids(in));
            }
            return update;
        }
    }
}
