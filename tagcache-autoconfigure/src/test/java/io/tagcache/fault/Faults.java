package io.tagcache.fault;

import static io.tagcache.testing.Waiting.await;

import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.KillArgs;
import io.tagcache.fault.Verdict.CutOff;
import io.tagcache.fault.Verdict.Failover;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Causes faults in a seeded order, each kind once in every round. A node that has ended restarts during the next ones. */
final class Faults {

    private static final Duration LEASE = Duration.ofSeconds(1);

    final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    final List<Failover> failovers = new ArrayList<>();
    final List<CutOff> cutOffs = new ArrayList<>();

    private final Deployment redis;
    private final Fleet fleet;
    private final Random random;
    private final List<Kind> round = new ArrayList<>();
    private final NavigableMap<Long, Kind> timeline = new TreeMap<>();

    enum Kind {
        PRIMARY_KILLED,
        RESTART_FROM_SNAPSHOT,
        PRIMARY_FROZEN,
        SHORT_STALL,
        FORCED_FAILOVER,
        CONNECTIONS_CUT,
        NODE_CUT_OFF,
        KEYS_DROPPED,
        FLUSHALL,
        NODE_DEAF,
        NODE_FROZEN,
        WRITER_KILLED,
        NODE_STOPPED,
        LATE_FILLS,
        KILLED_IN_PROMOTION,
        LOG_OVERRUN,
        FRESH_NODE
    }

    Faults(Deployment redis, Fleet fleet, long seed) {
        this.redis = redis;
        this.fleet = fleet;
        this.random = new Random(seed);
    }

    int count() {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** Causes the next fault, repairs it, and waits until every running node caches again. */
    void next() {
        if (round.isEmpty()) {
            round.addAll(List.of(Kind.values()));
            Collections.shuffle(round, random);
        }
        Kind kind = round.remove(0);
        redis.repair();
        int place = random.nextInt(Fleet.SIZE);
        long began = System.nanoTime();
        timeline.put(began, kind);
        cause(kind, redis.primary(random), place);
        counts.merge(kind, 1, Integer::sum);
        fleet.awaitCaching();
        if (kind == Kind.NODE_CUT_OFF) {
            cutOffs.add(new CutOff(place, began, System.nanoTime()));
        }
        pause(300, 900);
    }

    /** Names the last two faults that had begun at a time. */
    List<String> before(long time) {
        return timeline.headMap(time, true).descendingMap().entrySet().stream()
                .limit(2)
                .map(fault -> TimeUnit.NANOSECONDS.toMillis(time - fault.getKey()) + " ms after " + fault.getValue())
                .toList();
    }

    private void cause(Kind kind, RedisServer primary, int place) {
        switch (kind) {
            case PRIMARY_KILLED -> {
                primary.kill();
                redis.awaitReplaced(primary);
                primary.restart();
            }
            case RESTART_FROM_SNAPSHOT -> {
                // It is refused while a replica is being sent a snapshot.
                await().ignoreExceptions().until(() -> primary.admin().save(), "OK"::equals);
                pause(200, 500);
                primary.restart();
                awaitAnyFailover(primary, System.nanoTime());
            }
            case PRIMARY_FROZEN -> freeze(primary, 800, 2500);
            case SHORT_STALL -> freeze(primary, 420, 700);
            case FORCED_FAILOVER -> {
                long began = System.nanoTime();
                redis.failOver(primary);
                outlived(began);
            }
            case CONNECTIONS_CUT -> primary.admin().clientKill(KillArgs.Builder.user(Fleet.user(place)));
            case NODE_CUT_OFF -> cutOff(redis.primaries(), Fleet.user(place));
            case KEYS_DROPPED ->
                primary.lose("fault:*"
                        + List.of(":[ev]{*1}", ":v{*", ":[sl]{*", "control").get(random.nextInt(4)));
            case FLUSHALL -> {
                primary.admin().flushall();
                primary.admin().scriptFlush();
            }
            case NODE_DEAF ->
                IntStream.of(0, 1)
                        .filter(fleet::isUp)
                        .forEach(near -> fleet.node(near).call("stall"));
            case NODE_FROZEN -> {
                int running = fleet.isUp(place) ? place : 0;
                fleet.node(running).freeze();
                pause(1200, 2000);
                fleet.node(running).thaw();
            }
            case WRITER_KILLED -> killWriter(Math.max(place, 1));
            case NODE_STOPPED -> fleet.replace(Math.max(place, 1), NodeProcess::stop);
            case LATE_FILLS -> new LateFills(primary).deliver();
            case KILLED_IN_PROMOTION -> {
                String step = random.nextBoolean() ? "attach" : "promote";
                fleet.replace(Math.max(place, 1), node -> node.send("die at " + step));
            }
            case LOG_OVERRUN -> {
                LateFills late = new LateFills(primary);
                fleet.node(0).call("overrun");
                late.deliver();
                // The full logs would otherwise count as a leak.
                fleet.node(0).call("clear");
            }
            case FRESH_NODE -> {
                fleet.replace(Math.max(place, 1), NodeProcess::stop);
                LateFills late = new LateFills(primary);
                fleet.node(Math.max(place, 1));
                late.deliver();
            }
        }
    }

    private void freeze(RedisServer primary, int leastMillis, int mostMillis) {
        primary.freeze();
        pause(leastMillis, mostMillis);
        long thawed = System.nanoTime();
        primary.thaw();
        awaitAnyFailover(primary, thawed);
    }

    private void cutOff(List<RedisServer> primaries, String user) {
        primaries.forEach(primary -> primary.admin().aclSetuser(user, AclSetuserArgs.Builder.off()));
        primaries.forEach(primary -> primary.admin().clientKill(KillArgs.Builder.user(user)));
        pause(500, 2000);
        primaries.forEach(primary -> primary.admin().aclSetuser(user, AclSetuserArgs.Builder.on()));
    }

    /** A primary that was gone only briefly may be replaced all the same, and go on after it is back. */
    private void awaitAnyFailover(RedisServer primary, long since) {
        if (redis.awaitAnyFailover(primary)) {
            outlived(since);
        }
    }

    /** Leaves the old primary to take writes for a lease, as it would for longer. */
    private void outlived(long began) {
        failovers.add(new Failover(began, System.nanoTime() + LEASE.toNanos()));
        LockSupport.parkNanos(LEASE.toNanos());
    }

    /** No other fault comes before the evictions are due, since most would hide their loss by emptying the cache. */
    private void killWriter(int place) {
        fleet.replace(place, node -> node.send("crash"));
        LockSupport.parkNanos(Verdict.RECOVERY + TimeUnit.MILLISECONDS.toNanos(200));
    }

    private void pause(int leastMillis, int mostMillis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(leastMillis, mostMillis + 1)));
    }
}
