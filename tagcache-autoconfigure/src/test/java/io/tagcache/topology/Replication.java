package io.tagcache.topology;

import static io.tagcache.testing.Waiting.await;

import io.lettuce.core.KillArgs;
import io.tagcache.testing.RedisServer;

/** Makes a replica miss writes, as it may just before a failover. */
final class Replication {

    private Replication() {}

    /** Lets the replica catch up, and then keeps it from its primary. */
    static void stall(RedisServer primary, RedisServer replica) {
        long offset = Long.parseLong(primary.info("master_repl_offset"));
        await().until(() -> Long.parseLong(replica.info("slave_repl_offset")) >= offset);
        replica.admin().configSet("masterauth", "wrong");
        replica.admin().configSet("masteruser", "nobody");
        replica.admin().clientKill(KillArgs.Builder.typeMaster());
    }
}
