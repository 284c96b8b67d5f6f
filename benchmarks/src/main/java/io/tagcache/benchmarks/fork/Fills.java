package io.tagcache.benchmarks.fork;

import static io.tagcache.benchmarks.fork.Deployment.check;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Hands out new keys, and asks Redis itself whether their entries have arrived, since a cache may queue its fills. */
final class Fills {

    static final long FIRST_KEY = 1_000_000;

    /** More than a cache's queue holds. The check after the run covers the older fills. */
    private static final int LATEST = 4096;

    /** A script that counted many more would hold Redis up for so long that nodes took it to be down. */
    private static final int COUNTED_AT_ONCE = 20_000;

    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(10);

    /** Finds the name of a key's entry: the one with the key in it that is large enough to hold the value. */
    private static final String FIND = """
            for _, name in ipairs(redis.call('KEYS', '*' .. ARGV[1] .. '*')) do
              local length = redis.pcall('STRLEN', name)
              if type(length) == 'number' and length > tonumber(ARGV[2]) then return name end
            end
            return ''
            """;

    /** Counts the entries of a range of keys. On Cluster, a key of another server gives an error and is not counted. */
    private static final String COUNT = """
            local found = 0
            for key = tonumber(ARGV[3]), tonumber(ARGV[4]) - 1 do
              if redis.pcall('EXISTS', ARGV[1] .. key .. ARGV[2]) == 1 then found = found + 1 end
            end
            return found
            """;

    private final AtomicLong next = new AtomicLong(FIRST_KEY);
    private final RedisCli redis;
    private final String prefix;
    private final String suffix;

    private long timedSince;
    private long timedFrom;
    private boolean timing;
    private double rate;

    /** Makes one fill, to learn how the contender names its entries. */
    Fills(Deployment deployment) {
        this.redis = deployment.redis;
        String key = String.valueOf(FIRST_KEY);
        String size = String.valueOf(deployment.scenario.bytes() * 9 / 10);
        deployment.read(deployment.nodes.get(0), newKey());
        check(eventually(() -> !find(key, size).isEmpty()), "the first fill did not reach Redis as a string");
        String name = find(key, size);
        this.prefix = name.substring(0, name.indexOf(key));
        this.suffix = name.substring(prefix.length() + key.length());
    }

    long newKey() {
        return next.getAndIncrement();
    }

    /** Returns the number of keys handed out. */
    long count() {
        return next.get() - FIRST_KEY;
    }

    synchronized void startTiming() {
        timing = true;
        timedFrom = count();
        timedSince = System.nanoTime();
    }

    /**
     * Returns the fills per second from {@link #startTiming} until Redis has the last of them. No caller may be running.
     * Further calls return the same figure.
     */
    synchronized double stopTiming() {
        if (timing) {
            timing = false;
            awaitFrom(Math.max(FIRST_KEY, next.get() - LATEST));
            rate = (count() - timedFrom) * 1e9 / (System.nanoTime() - timedSince);
        }
        return rate;
    }

    void awaitAll() {
        awaitFrom(FIRST_KEY);
    }

    private void awaitFrom(long first) {
        if (!eventually(() -> missingFrom(first) == 0)) {
            check(false, "%d of %d fills did not reach Redis", missingFrom(first), next.get() - first);
        }
    }

    private long missingFrom(long first) {
        long end = next.get();
        long found = 0;
        for (long from = first; from < end; from += COUNTED_AT_ONCE) {
            String to = String.valueOf(Math.min(end, from + COUNTED_AT_ONCE));
            found += redis.run("EVAL", COUNT, "0", prefix, suffix, "" + from, to).stream()
                    .mapToLong(reply -> Long.parseLong(reply.strip()))
                    .sum();
        }
        return end - first - found;
    }

    private String find(String key, String size) {
        return String.join("", redis.run("EVAL", FIND, "0", key, size)).strip();
    }

    private static boolean eventually(BooleanSupplier condition) {
        for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE; ) {
            if (condition.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }
}
