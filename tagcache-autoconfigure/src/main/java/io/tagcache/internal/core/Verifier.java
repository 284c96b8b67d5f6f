package io.tagcache.internal.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.StaleValueException;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.TagIds;
import io.tagcache.internal.transaction.Transaction;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Chooses the hits that a {@link Verification} compares with a fresh result, and reports. At a rate of zero there is none. */
final class Verifier {

    private static final Log logger = LogFactory.getLog(Verifier.class);
    private static final int MOST_REMEMBERED = 10_000;

    final boolean fails;
    private final double rate;

    /** The keys whose near hits were chosen, and are on their way from {@link CacheCore#peek} to a flow. */
    private final Set<EntryKey> diverted = ConcurrentHashMap.newKeySet();

    private final Set<Method> nondeterministic = ConcurrentHashMap.newKeySet();

    /** What has been logged lately, so that many stale entries of one method do not flood the log. */
    private final Map<List<Object>, Boolean> logged = recent(Duration.ofMinutes(1));

    /** For the token of an entry, the last read-write transaction that got another result than the entry holds. */
    private final Map<Long, Transaction> suspects = recent(Duration.ofHours(1));

    Verifier(CoreSettings.Verify settings) {
        this.rate = settings.rate();
        this.fails = settings.fails();
    }

    private static <K, V> Map<K, V> recent(Duration time) {
        return Caffeine.newBuilder()
                .maximumSize(MOST_REMEMBERED)
                .expireAfterWrite(time)
                .executor(Runnable::run)
                .<K, V>build()
                .asMap();
    }

    /** Returns whether a near hit must go through a flow, since it is to be verified. */
    boolean diverts(EntryKey key) {
        Load load = Load.current();
        if (load != null && load.verification != null) {
            return true;
        } else if (!draw()) {
            return false;
        }
        diverted.add(key);
        return true;
    }

    private boolean draw() {
        return ThreadLocalRandom.current().nextDouble() < rate;
    }

    /** Runs a flow over the values, and then verifies some of its hits. */
    CompletableFuture<LoadResult> run(LoadFlow flow, ValueLookup[] values) {

        return flow.run().thenCompose(result -> {
            List<Check> checks = choose(flow, values);
            return checks.isEmpty() || result.failure() != null
                    ? completedFuture(result)
                    : new Verification(this, flow, checks).run(result);
        });
    }

    private List<Check> choose(LoadFlow flow, ValueLookup[] values) {
        Verification enclosing = flow.call.load == null ? null : flow.call.load.verification;
        List<Check> checks = new ArrayList<>(0);
        for (ValueLookup value : values) {
            KeyLookup lookup = value.last();
            boolean chosen = lookup != null && diverted.remove(lookup.key.key());
            if (lookup == null || !flow.loads()) {
                continue;
            }
            Hit hit = lookup.state == KeyLookup.State.HIT ? lookup.hit : null;
            if (isExempt(flow, value, lookup)) {
                if (enclosing != null) {
                    enclosing.usedUnverified(
                            hit == null ? System.nanoTime() : hit.header().storedAt());
                }
            } else if (hit != null && (chosen || enclosing != null || draw()) && canVerify(flow, lookup.key)) {
                checks.add(new Check(value, lookup.key, hit));
            }
        }
        return checks;
    }

    /** Returns whether the value may change with no eviction. */
    private boolean isExempt(LoadFlow flow, ValueLookup value, KeyLookup lookup) {
        return !lookup.key.cache().verified
                || (lookup.hit != null && value.wanted.policy().isDueForRefresh(lookup.hit.header()))
                || (!nondeterministic.isEmpty() && nondeterministic.contains(new Method(flow.loader(), lookup.key)));
    }

    private static boolean canVerify(LoadFlow flow, CacheKey key) {
        CallContext call = flow.call;
        return flow.request.putsInto() == null
                && !call.hasLostItsThread()
                && (call.transaction == null || call.transaction.staged(key.key()) == null);
    }

    /**
     * Returns whether a difference may come from the caller's own uncommitted writes. It no longer may once another
     * transaction has seen one and has committed without evicting the entry.
     */
    boolean mayBeOwnWrite(Header header, CallContext call) {
        if (call.transaction == null || call.isReadOnly()) {
            return false;
        }
        Transaction earlier = suspects.put(header.token(), call.transaction);
        return earlier == null || !earlier.hasCommitted();
    }

    void reportNondeterministic(Loader loader, CacheKey key, String difference) {
        if (nondeterministic.add(new Method(loader, key))) {
            logger.warn(loader.nameIn(key.cache())
                    + " gives another result on every run, so its hits are no longer verified" + " (logged once). "
                    + difference + " Keep the current time and random values out of its result.");
        }
    }

    /** Logs a stale entry, and returns the same report as an exception. */
    StaleValueException reportStale(Loader loader, CacheKey key, Header header, String difference) {
        List<String> tags = header.tags().stream().filter(TagIds::isTag).toList();
        Duration age = Duration.ofNanos(Math.max(0, System.nanoTime() - header.storedAt()))
                .truncatedTo(ChronoUnit.MILLIS);
        String message = loader.nameIn(key.cache()) + " had a stale entry in cache '"
                + TagIds.escape(key.cache().name())
                + "'. " + difference + " The entry was "
                + age.toString().substring(2).toLowerCase(Locale.ROOT)
                + " old, and had the tags " + TagIds.forLog(tags)
                + ". Some write changed its data and evicted none of them:"
                + " evict one of them there, or give the entry a tag that the write evicts.";
        if (logged.putIfAbsent(List.of(new Method(loader, key), difference), true) == null) {
            logger.warn(message);
        }
        return new StaleValueException(message);
    }

    /** A hit that is being verified, and how far that has got. */
    static final class Check {
        final ValueLookup value;
        final CacheKey key;
        final Hit hit;

        /** What the method last gave that differs from the hit. */
        @Nullable
        FreshResult differing;

        /** How often that has changed from one run to the next. */
        int changes;

        @Nullable
        Verdict verdict;

        Check(ValueLookup value, CacheKey key, Hit hit) {
            this.value = value;
            this.key = key;
            this.hit = hit;
        }
    }

    /** A cached method. All programmatic loaders of one cache count as one. */
    private record Method(Object id, CacheCore cache) {
        Method(Loader loader, CacheKey key) {
            this(loader.method(), key.cache());
        }
    }
}
