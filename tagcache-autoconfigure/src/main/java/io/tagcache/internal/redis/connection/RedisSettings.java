package io.tagcache.internal.redis.connection;

import java.time.Duration;

/**
 * The settings of a {@link RedisStore}.
 *
 * @param keyPrefix keeps applications apart
 * @param near whether this node has a near cache, and so needs a lease
 * @param lease how long a heartbeat lets a node serve near hits
 * @param timeout how long Redis may leave a command unanswered before it counts as down
 * @param connectTimeout how long one attempt to connect may take
 * @param lockExpiry how long a load lock outlives its holder
 * @param maxUndelivered how many evicted tags are kept in an outage before everything is evicted instead
 * @param replicaLag how far the database's read replicas may be behind
 */
public record RedisSettings(
        String keyPrefix,
        boolean near,
        Duration lease,
        Duration timeout,
        Duration connectTimeout,
        Duration lockExpiry,
        int maxUndelivered,
        Duration replicaLag) {}
