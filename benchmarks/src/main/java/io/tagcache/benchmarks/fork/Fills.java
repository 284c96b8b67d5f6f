package io.tagcache.benchmarks.fork;

import static io.tagcache.benchmarks.fork.Deployment.check;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Hands out new keys, and asks Redis itself whether their entries have arrived, since a cache may queue its fills, and
 * whether they have their full time to live, since tagcache first stores a young entry and promotes it later.
 */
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

    /** One key in this many is asked whether its entry is young. */
    private static final int SAMPLED = 97;

    /** Counts the sampled entries that have more than half an hour to live. */
    private static final String COUNT_LASTING = """
            local found = 0
            for key = tonumber(ARGV[3]), tonumber(ARGV[4]) - 1, tonumber(ARGV[5]) do
              local life = redis.pcall('TTL', ARGV[1] .. key .. ARGV[2])
              if type(life) == 'number' and life > 1800 then found = found + 1 end
            end
            return found
            """;

    private final AtomicLong next = new AtomicLong(FIRST_KEY);
    private final RedisCli redis;
    private final String prefix;
    private final String suffix;

    private long timedSince;
    private long timedFrom;
    private long youngBefore;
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
        youngBefore = young();
        timedFrom = count();
        timedSince = System.nanoTime();
    }

    /**
     * Returns the fills per second from {@link #startTiming} until Redis has the last of them, less any by which the number
     * of young entries has grown, whose promotion has not been paid for. No caller may be running. Further calls return the
     * same figure.
     */
    synchronized double stopTiming() {
        if (timing) {
            timing = false;
            awaitFrom(Math.max(FIRST_KEY, next.get() - LATEST));
            long nanos = System.nanoTime() - timedSince;
            long unpaid = Math.max(0, young() - youngBefore);
            rate = (count() - timedFrom - unpaid) * 1e9 / nanos;
            Costs.unpaidShare = unpaid / (double) (count() - timedFrom);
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
            found += sum(COUNT, "" + from, to);
        }
        return end - first - found;
    }

    /** Estimates how many of the keys have a young entry, or none. */
    private long young() {
        return count() - SAMPLED * sum(COUNT_LASTING, "" + FIRST_KEY, "" + next.get(), "" + SAMPLED);
    }

    private long sum(String script, String... arguments) {
        String[] command = Stream.concat(Stream.of("EVAL", script, "0", prefix, suffix), Stream.of(arguments))
                .toArray(String[]::new);
        return redis.run(command).stream()
                .mapToLong(reply -> Long.parseLong(reply.strip()))
                .sum();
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
