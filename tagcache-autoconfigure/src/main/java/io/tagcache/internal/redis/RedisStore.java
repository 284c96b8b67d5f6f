package io.tagcache.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.connection.Connector;
import io.tagcache.internal.redis.connection.RedisSettings;
import io.tagcache.internal.redis.entries.EntryFiller;
import io.tagcache.internal.redis.entries.EntryFormat;
import io.tagcache.internal.redis.entries.EntryInspector;
import io.tagcache.internal.redis.entries.EntryLookup;
import io.tagcache.internal.redis.entries.FillQueue;
import io.tagcache.internal.redis.entries.LoadLocks;
import io.tagcache.internal.redis.entries.Promoter;
import io.tagcache.internal.redis.entries.Promotion;
import io.tagcache.internal.redis.entries.Validator;
import io.tagcache.internal.redis.garbage.GarbageCollector;
import io.tagcache.internal.redis.garbage.TagCensus;
import io.tagcache.internal.redis.log.EvictionSender;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.redis.membership.Intents;
import io.tagcache.internal.redis.outage.CircuitBreaker;
import io.tagcache.internal.redis.outage.OutageLog;
import io.tagcache.internal.redis.outage.ReplayQueue;
import io.tagcache.internal.store.Background;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.History;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.LogFollower;
import io.tagcache.internal.store.Receipt;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.StoreStatus;
import io.tagcache.internal.store.TagIds;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * The store on Redis.
 *
 * <p>Every eviction is written to a <em>log</em>, which each node follows. Near caches do so under a <em>lease</em>, and an
 * eviction returns once every holder has applied it. An entry begins <em>young</em>: it has a position in the log, and is valid
 * while the log shows neither its key nor its tags after that. If the log is lost or the servers change, evictions may have
 * been lost too, and a new <em>epoch</em> invalidates every entry.
 *
 * <p>The log is short, so an entry that survives is <em>promoted</em>: it then names the <em>version</em> of each of its tags, a
 * token that is never used again. Evicting a tag deletes its version, which takes constant time; and a version that Redis
 * loses has the same effect, so lost keys cost misses only. Each tag also has a <em>set</em> of its promoted entries, through
 * which the garbage is found later.
 */
public final class RedisStore implements Store {

    private static final Duration LEASE_CHECK = Duration.ofMillis(20);
    private static final int RENEWALS_PER_EXPIRY = 3;

    private final LocalNode self;
    private final Supplier<LettuceConnectionFactory> factory;
    private final CircuitBreaker breaker;
    private final ReplayQueue replays;
    private final OutageLog outages = new OutageLog();
    private final Intents intents = new Intents();
    private final EntryLookup lookup;
    private final EntryFiller filler;
    private final EntryInspector inspector;
    private final FillQueue queuedFills = new FillQueue(this::fill);
    private final Promoter promoter;
    private final LoadLocks locks;
    private final GarbageCollector garbage;
    private final TagCensus census;
    private final EvictionSender evictions;

    // These hold connections and threads, and are made anew by each start.
    private volatile Connector connector;
    private volatile Reconnector reconnector;
    private Background timer;
    private Background cleaner;
    private Background promoting;
    private boolean running;

    /** Connects to where the factory does. It returns after the first attempt, whether or not that succeeded. */
    public RedisStore(Supplier<LettuceConnectionFactory> factory, RedisSettings settings, LogFollower follower) {
        this.self = new LocalNode(settings, follower);
        this.factory = factory;
        this.breaker = new CircuitBreaker(self, this::primariesConfirmedFor, outages);
        this.replays = new ReplayQueue(self, breaker);
        EntryFormat format = new EntryFormat(self.clock);
        Validator validator = new Validator(self);
        this.locks = new LoadLocks(self.layout, settings.lockExpiry());
        this.lookup = new EntryLookup(self, format, validator, locks);
        this.inspector = new EntryInspector(self, format, validator);
        this.garbage = new GarbageCollector(self, breaker, inspector);
        this.promoter = new Promoter(self, inspector, new Promotion(self, format, validator, garbage));
        this.census = new TagCensus(promoter, inspector);
        this.filler = new EntryFiller(self, format, validator, locks, promoter);
        this.evictions = new EvictionSender(self, garbage.sweeper::add);
        connect();
    }

    @Override
    public synchronized void start() {
        if (!running && replays.resume()) {
            connect();
        }
    }

    private void connect() {
        RedisSettings settings = self.settings;
        Header.reseedTokens();
        self.id = Header.newToken();
        connector = new Connector(
                factory, self.layout.prefix(), settings.timeout(), settings.connectTimeout(), settings.lease());
        reconnector = new Reconnector(self, connector, breaker, replays, intents, evictions, outages);
        timer = new Background("timer");
        cleaner = new Background("sweeper");
        promoting = new Background("promoter");
        running = true;
        timer.repeat(LEASE_CHECK, self.acks::release);
        timer.repeat(LEASE_CHECK, replays::endWaitIfDue);
        timer.repeat(LEASE_CHECK, intents::tidy);
        timer.repeat(LEASE_CHECK, () -> breaker.ifConnected(log -> locks.releaseOrphans(log.pipeline())));
        timer.repeat(
                settings.lockExpiry().dividedBy(RENEWALS_PER_EXPIRY),
                () -> breaker.ifConnected(log -> locks.renew(log.pipeline())));
        timer.repeat(LEASE_CHECK, () -> breaker.ifConnected(log -> garbage.journal.write(log.link())));
        garbage.scheduleOn(cleaner);
        promoting.repeat(LEASE_CHECK, () -> {
            breaker.ifConnected(promoter::takeTurn);
            if (breaker.forReads() == null) {
                promoter.giveUpRequests();
            }
        });
        reconnector.start();
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public CompletableFuture<Stamp> stamp() {
        if (self.follower.isLeased(System.nanoTime())) {
            return completedFuture(self.follower.position());
        }
        LogReader log = breaker.forCalls();
        return log == null
                ? completedFuture(Stamp.NONE)
                : log.sync(LogReader.Mode.READ).exceptionally(error -> Stamp.NONE);
    }

    @Override
    public CompletableFuture<Found> read(EntryKey key, Collection<String> knownTags) {
        return afterFill(key.id(), log -> lookup.read(log.pipeline(), key, knownTags), Found.UNAVAILABLE);
    }

    @Override
    public boolean usesKnownTags(EntryKey key) {
        return lookup.usesKnownTags(key);
    }

    @Override
    public CompletableFuture<Found> claim(EntryKey key, long rejected, long lock) {
        return afterFill(key.id(), log -> lookup.claim(log.pipeline(), key, rejected, lock), Found.UNAVAILABLE);
    }

    @Override
    public void unlock(EntryKey key, long lock) {
        LogReader log = breaker.forChores();
        locks.release(log == null ? null : log.pipeline(), key.id(), lock);
    }

    @Override
    public CompletableFuture<Fill.Result> fill(Fill fill) {
        // A fill may end before the command that would release its lock.
        return breaker.attempt(log -> filler.fill(log.pipeline(), fill), Fill.Result.UNAVAILABLE)
                .whenComplete((result, error) -> unlock(fill.key(), fill.lock()));
    }

    @Override
    public boolean fillLater(Fill fill, Consumer<Fill.Result> whenAnswered) {
        LogReader log = breaker.forCalls();
        return log != null && queuedFills.offer(log.pipeline(), fill, whenAnswered);
    }

    @Override
    public CompletableFuture<Fill.Outcome> swap(EntryKey key, long expected, Entry entry) {
        return breaker.attempt(log -> filler.swap(log, key.id(), expected, entry), Fill.Outcome.UNAVAILABLE);
    }

    @Override
    public CompletableFuture<Receipt> evict(Collection<String> tags, Stamp since) {
        return evict(tags, since, false);
    }

    @Override
    public CompletableFuture<Receipt> announce(EntryKey key) {
        // The record would end a young entry.
        return breaker.attempt(log -> promoter.promoteNow(log, key.id()), false)
                .thenCompose(promoted -> evict(List.of(key.id()), Stamp.NONE, true));
    }

    private CompletableFuture<Receipt> evict(Collection<String> tags, Stamp since, boolean keepEntries) {
        return replays.deliverOrKeep(
                tags,
                log -> evictions
                        .evict(log, tags, since, keepEntries)
                        .thenCompose(receipt -> reconnector.onceConfirmed(log.link(), receipt)));
    }

    @Override
    public Intent intend(Collection<String> tags) {
        return intents.open(tags);
    }

    @Override
    public CompletableFuture<Boolean> isIntended(Set<String> tags) {
        return breaker.attempt(
                log -> Intents.inRedis(log.pipeline())
                        .thenApply(open -> open == null || !Collections.disjoint(tags, open)),
                true);
    }

    @Override
    public CompletableFuture<@Nullable Set<String>> declare(Collection<String> names) {
        LogReader log = breaker.forChores();
        if (log == null) {
            return CompletableFuture.<@Nullable Set<String>>completedFuture(null);
        }
        return log.pipeline()
                .run(log.step(
                        Script.DECLARE,
                        KeyLayout.join(names.stream().map(TagIds::escape).toList())))
                .<@Nullable Set<String>>handle((reply, error) -> error != null || reply.code() != 0
                        ? null
                        : KeyLayout.split(reply.text()).stream()
                                .map(TagIds::unescape)
                                .collect(Collectors.toSet()));
    }

    @Override
    public boolean hasOlderNodes() {
        return self.sawOlderNodes;
    }

    @Override
    public void together(Runnable action) {
        LogReader log = breaker.forReads();
        if (log == null) {
            action.run();
        } else {
            log.pipeline().together(action);
        }
    }

    @Override
    public CompletableFuture<Long> count(String tag) {
        return takeCensus(log -> census.count(log.pipeline(), tag), 0L);
    }

    @Override
    public CompletableFuture<List<String>> sample(String tag, int limit) {
        return takeCensus(log -> census.sample(log.pipeline(), tag, limit), List.of());
    }

    @Override
    public CompletableFuture<@Nullable Header> inspect(String keyId) {
        return afterFill(keyId, log -> inspector.validHeader(log.pipeline(), keyId), Optional.<Header>empty())
                .<@Nullable Header>thenApply(header -> header.orElse(null));
    }

    @Override
    public History history() {
        return garbage.history;
    }

    @Override
    public StoreStatus status() {
        LogReader log = breaker.forReads();
        return new StoreStatus(
                connector.kind(),
                log != null ? null : breaker.isHeld() ? "waiting for other nodes to reconnect" : outages.reason(),
                replays.undelivered(),
                garbage.sweeper.backlog(),
                log == null ? List.of() : self.members);
    }

    private long primariesConfirmedFor() {
        return connector.confirmedFor();
    }

    /** A long census stays on the caller's thread, and so leaves out the fills that are still on their way. */
    private <T> CompletableFuture<T> takeCensus(Function<LogReader, CompletableFuture<T>> operation, T ifUnavailable) {
        return census.isQuick() ? afterAllFills(operation, ifUnavailable) : breaker.attempt(operation, ifUnavailable);
    }

    private <T> CompletableFuture<T> afterAllFills(
            Function<LogReader, CompletableFuture<T>> operation, T ifUnavailable) {
        return queuedFills.drain().thenCompose(stored -> breaker.attempt(operation, ifUnavailable));
    }

    /** Runs an operation that reads a key, after the key's queued fill. */
    private <T> CompletableFuture<T> afterFill(
            String keyId, Function<LogReader, CompletableFuture<T>> operation, T ifUnavailable) {
        CompletableFuture<?> fill = queuedFills.hurry(keyId);
        return fill != null
                ? fill.thenCompose(answered -> breaker.attempt(operation, ifUnavailable))
                : breaker.attempt(operation, ifUnavailable);
    }

    /** Promotes all that this node has filled so far. Gives false in an outage, or if that takes too long. */
    public CompletableFuture<Boolean> promoteAll() {
        return afterAllFills(log -> promoter.promoteAll(), false);
    }

    @Override
    public synchronized void stop() {
        if (running) {
            running = false;
            promoteAll().join();
            promoting.close();
            cleaner.close();
            breaker.ifConnected(log -> garbage.journal.flush(log.link()));
            reconnector.close();
            timer.close();
            replays.suspend();
            self.acks.abandon();
            connector.close();
            // A fill that came during the stop would wait for an I/O thread that has ended.
            queuedFills.drain();
        }
    }

    @Override
    public synchronized void close() {
        if (replays.undelivered() > 0) {
            start();
        }
        stop();
        replays.close();
    }
}
