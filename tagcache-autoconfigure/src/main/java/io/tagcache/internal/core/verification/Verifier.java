package io.tagcache.internal.core.verification;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.StaleValueException;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.Hit;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.entries.Verdict;
import io.tagcache.internal.core.evicting.Evictor;
import io.tagcache.internal.core.loading.Loader;
import io.tagcache.internal.core.loading.ReadFlow;
import io.tagcache.internal.core.loading.ReadFlows;
import io.tagcache.internal.core.loading.ReadResult;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Store;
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
public final class Verifier {

    private static final Log logger = LogFactory.getLog(Verifier.class);
    private static final int MOST_REMEMBERED = 10_000;

    /** How long the eviction of a commit may take, beyond the replica lag. */
    private static final Duration EVICTION_TIME = Duration.ofSeconds(2);

    /** How long a method that has written may go on before its named tags are evicted. */
    private static final Duration METHOD_TIME = Duration.ofSeconds(10);

    final boolean fails;
    private final long replicaLag;

    private final double rate;
    private final ReadFlows flows;
    private final Store store;
    private final NearCache near;
    private final Values codec;
    private final Evictor evictor;

    /** The keys whose near hits were chosen, and are on their way from {@link CacheCore#peek} to a flow. */
    private final Set<EntryKey> diverted = ConcurrentHashMap.newKeySet();

    private final Set<Method> nondeterministic = ConcurrentHashMap.newKeySet();

    /** What has been logged lately, so that many stale entries of one method do not flood the log. */
    private final Map<List<Object>, Boolean> logged = recent(Duration.ofMinutes(1));

    /** For the token of an entry, the last read-write transaction that got another result than the entry holds. */
    private final Map<Long, Transaction> suspects = recent(Duration.ofHours(1));

    /** For the token of an entry, when an open intent first excused a difference. */
    private final Map<Long, Long> inQuestion = recent(Duration.ofHours(1));

    /**
     * Creates the verifier of one manager.
     *
     * @param rate the share of hits to verify
     * @param fails whether a stale one fails its call
     */
    public Verifier(
            double rate,
            boolean fails,
            Duration replicaLag,
            ReadFlows flows,
            Store store,
            NearCache near,
            Values codec,
            Evictor evictor) {
        this.rate = rate;
        this.fails = fails;
        this.replicaLag = replicaLag.toNanos();

        this.flows = flows;
        this.store = store;
        this.near = near;
        this.codec = codec;
        this.evictor = evictor;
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
    public boolean diverts(EntryKey key) {
        Load load = CurrentLoad.get();
        if (load != null && load.verification() != null) {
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

    /** Runs a flow, and then verifies some of its hits. */
    public CompletableFuture<ReadResult> run(ReadFlow flow) {
        return flow.run().thenCompose(result -> {
            List<Check> checks = choose(flow);
            return checks.isEmpty() || result.failure() != null
                    ? completedFuture(result)
                    : new Verification(this, flows, store, near, codec, evictor, flow, checks).run(result);
        });
    }

    private List<Check> choose(ReadFlow flow) {
        Verification enclosing = Verification.around(flow.call());
        List<Check> checks = new ArrayList<>(0);
        for (ReadFlow.LookedUp value : flow.lookedUp()) {
            boolean chosen = diverted.remove(value.key().key());
            if (!flow.loads()) {
                continue;
            }
            Hit hit = value.served() ? value.hit() : null;
            if (isExempt(flow, value)) {
                if (enclosing != null) {
                    enclosing.usedUnverified(
                            hit == null ? System.nanoTime() : hit.header().storedAt());
                }
            } else if (hit != null && (chosen || enclosing != null || draw()) && canVerify(flow, value.key())) {
                checks.add(new Check(value.position(), value.key(), hit, value.policy()));
            }
        }
        return checks;
    }

    /** Returns whether the value may change with no eviction. */
    private boolean isExempt(ReadFlow flow, ReadFlow.LookedUp value) {
        return !value.key().cache().settings().verified()
                || (value.hit() != null
                        && value.policy().isDueForRefresh(value.hit().header()))
                || (!nondeterministic.isEmpty() && nondeterministic.contains(new Method(flow.loader(), value.key())));
    }

    private static boolean canVerify(ReadFlow flow, KeyInCache key) {
        CallContext call = flow.call();
        return flow.request().putsInto() == null
                && !call.hasLostItsThread()
                && (call.transaction() == null || call.transaction().staged(key.key()) == null);
    }

    /**
     * Returns whether a difference may come from the caller's own uncommitted writes. It no longer may once another
     * transaction has seen one and has committed without evicting the entry.
     */
    boolean mayBeOwnWrite(Header header, CallContext call) {
        if (call.transaction() == null || call.isReadOnly()) {
            return false;
        }
        Transaction earlier = suspects.put(header.token(), call.transaction());
        return earlier == null || !earlier.hasCommitted();
    }

    /** Derived tags are evicted straight after the commit, so the call can wait and see. Named ones follow their method. */
    boolean waitsForIntents(Check check) {
        return check.wantsDerivedTags && replicaLag <= EVICTION_TIME.toNanos();
    }

    boolean hasHadTime(long since) {
        return System.nanoTime() - since > EVICTION_TIME.toNanos() + replicaLag;
    }

    /** Returns false once an intent has excused the entry for longer than its eviction can take. */
    boolean isNewlyInQuestion(Header header) {
        long now = System.nanoTime();
        return now - inQuestion.computeIfAbsent(header.token(), token -> now) <= METHOD_TIME.toNanos() + replicaLag;
    }

    void reportNondeterministic(Loader loader, KeyInCache key, String difference) {
        if (nondeterministic.add(new Method(loader, key))) {
            logger.warn(loader.nameIn(key.cache())
                    + " gives another result on every run, so its hits are no longer verified" + " (logged once). "
                    + difference + " Keep the current time and random values out of its result.");
        }
    }

    /** Logs a stale entry, and returns the same report as an exception. */
    StaleValueException reportStale(Loader loader, KeyInCache key, Header header, String difference) {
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
        final int position;
        final KeyInCache key;
        final Hit hit;
        final boolean wantsDerivedTags;

        /** What the method last gave that differs from the hit. */
        @Nullable
        FreshResult differing;

        /** How often that has changed from one run to the next. */
        int changes;

        @Nullable
        Verdict verdict;

        Check(int position, KeyInCache key, Hit hit, EntryPolicy policy) {
            this.wantsDerivedTags = policy.derived() && key.cache().settings().derived();
            this.position = position;
            this.key = key;
            this.hit = hit;
        }
    }

    /** A cached method. All programmatic loaders of one cache count as one. */
    private record Method(Object id, CacheCore cache) {
        Method(Loader loader, KeyInCache key) {
            this(loader.method(), key.cache());
        }
    }
}
