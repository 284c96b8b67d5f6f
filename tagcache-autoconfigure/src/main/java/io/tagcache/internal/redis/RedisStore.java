package io.tagcache.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.connection.Connector;
import io.tagcache.internal.redis.connection.RedisErrors;
import io.tagcache.internal.store.Background;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Fill;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Futures;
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
 * <p>Each tag has a <em>version</em>, a token that is never used again, and an entry names the versions that it was
 * stored under. Evicting a tag deletes its version, which takes constant time; and a version that Redis loses has the
 * same effect, so lost keys cost misses only. Each tag also has a <em>set</em> of its entries, through which the {@link
 * Sweeper} finds the garbage later.
 *
 * <p>Every eviction is also written to a <em>log</em>. A fill looks there for evictions since its load began, which
 * covers tags that are known only from the result. Near caches follow the log under a <em>lease</em>, and an eviction
 * returns once every holder has applied it. If the log is lost or the servers change, evictions may have been lost too,
 * and a new <em>epoch</em> invalidates every entry.
 */
public final class RedisStore implements Store {

    private static final Duration LEASE_CHECK = Duration.ofMillis(20);
    private static final Duration CLEANING_PAUSE = Duration.ofMillis(250);
    private static final Duration ADOPTION_PAUSE = Duration.ofSeconds(2);
    private static final int RENEWALS_PER_EXPIRY = 3;

    private final LocalNode self;
    private final Supplier<LettuceConnectionFactory> factory;
    private final CircuitBreaker breaker;
    private final RedisAccess redis;
    private final EntryReader reader;
    private final EntryWriter writer;
    private final FillQueue queuedFills = new FillQueue(this::fill, this::together);
    private final BusyTags busyTags;
    private final LoadLocks locks;
    private final TagSets sets;
    private final RedisHistory history;
    private final SweepJournal journal;
    private final Sweeper sweeper;
    private final Pruner pruner;
    private final EvictionSender evictions;

    // These four hold connections and threads, and are made anew by each start.
    private volatile Connector connector;
    private volatile Reconnector reconnector;
    private Background timer;
    private Background cleaner;
    private boolean running;

    /** Connects to where the factory does. It returns after the first attempt, whether or not that succeeded. */
    public RedisStore(Supplier<LettuceConnectionFactory> factory, RedisSettings settings, LogFollower follower) {
        this.self = new LocalNode(settings, follower);
        this.factory = factory;
        this.breaker = new CircuitBreaker(self);
        this.redis = new RedisAccess(breaker, this::arePrimariesConfirmed);
        EntryFormat format = new EntryFormat(self.clock);
        this.locks = new LoadLocks(settings.lockExpiry());
        this.reader = new EntryReader(self, format, locks);
        this.history = new RedisHistory(redis::forCalls, reader);
        this.sets = new TagSets(self.layout, reader, history::swept);
        this.journal = new SweepJournal(self);
        this.sweeper = new Sweeper(sets, journal);
        this.pruner = new Pruner(sets, sweeper);
        this.busyTags = new BusyTags(follower, tag -> sweeper.add(tag, ""));
        this.writer = new EntryWriter(follower, format, busyTags, locks);
        this.evictions = new EvictionSender(self, sweeper::add);
        connect();
    }

    @Override
    public synchronized void start() {
        if (!running && breaker.resume()) {
            connect();
        }
    }

    private void connect() {
        RedisSettings settings = self.settings;
        connector = new Connector(
                factory, self.layout.prefix(), settings.timeout(), settings.connectTimeout(), settings.lease());
        reconnector = new Reconnector(self, connector, breaker, evictions);
        timer = new Background("timer");
        cleaner = new Background("sweeper");
        running = true;
        timer.repeat(LEASE_CHECK, self.acks::release);
        timer.repeat(LEASE_CHECK, breaker::endWaitIfDue);
        timer.repeat(LEASE_CHECK, self.intents::tidy);
        timer.repeat(LEASE_CHECK, () -> redis.ifConnected(busyTags::listDue));
        timer.repeat(LEASE_CHECK, () -> redis.ifConnected(locks::releaseOrphans));
        timer.repeat(settings.lockExpiry().dividedBy(RENEWALS_PER_EXPIRY), () -> redis.ifConnected(locks::renew));
        cleaner.repeat(
                CLEANING_PAUSE,
                () -> redis.withLog(log -> {
                    sweeper.sweep(log.pipeline());
                    history.sendNotes(log);
                }));
        cleaner.repeat(CLEANING_PAUSE, () -> redis.ifConnected(pruner::prune));
        cleaner.repeat(ADOPTION_PAUSE, () -> redis.withLog(sweeper::adopt));
        timer.repeat(LEASE_CHECK, () -> redis.withLog(log -> journal.write(log.link())));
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
        LogReader log = redis.forCalls();
        return log == null
                ? completedFuture(Stamp.NONE)
                : log.sync(LogReader.Mode.READ).exceptionally(error -> Stamp.NONE);
    }

    @Override
    public CompletableFuture<Found> read(EntryKey key, Collection<String> knownTags) {
        return afterFill(key.id(), pipeline -> reader.read(pipeline, key, knownTags), Found.UNAVAILABLE);
    }

    @Override
    public boolean usesKnownTags(EntryKey key) {
        return reader.usesKnownTags(key);
    }

    @Override
    public CompletableFuture<Found> claim(EntryKey key, long rejected, long lock) {
        return afterFill(
                key.id(),
                pipeline -> reader.claim(pipeline, key, rejected, lock).whenComplete((found, error) -> {
                    if (lock != NO_LOCK && error != null && !RedisErrors.isRefusal(error)) {
                        // The claim may still take the lock, if the server was only stalled.
                        locks.orphan(key.id(), lock);
                    }
                }),
                Found.UNAVAILABLE);
    }

    @Override
    public void unlock(EntryKey key, long lock) {
        if (lock != NO_LOCK) {
            locks.forget(lock);
            LogReader log = breaker.forChores();
            if (log == null) {
                locks.orphan(key.id(), lock);
            } else {
                locks.release(log.pipeline(), key.id(), lock);
            }
        }
    }

    @Override
    public CompletableFuture<Fill.Result> fill(Fill fill) {
        pruner.filled(fill.entry().header().tags());
        return redis.attempt(pipeline -> writer.fill(pipeline, fill), Fill.Result.UNAVAILABLE)
                .thenApply(result -> {
                    if (locks.holds(fill.lock())) {
                        // The fill has ended before the step that releases the lock.
                        unlock(fill.key(), fill.lock());
                    }
                    return result;
                });
    }

    @Override
    public boolean fillLater(Fill fill, boolean urgent, Consumer<Fill.Result> whenAnswered) {
        LogReader log = redis.forCalls();
        return log != null
                && queuedFills.offer(fill, urgent, whenAnswered, log.link().loop());
    }

    @Override
    public CompletableFuture<Fill.Outcome> swap(EntryKey key, long expected, Entry entry) {
        return redis.attempt(pipeline -> writer.swap(pipeline, key.id(), expected, entry), Fill.Outcome.UNAVAILABLE);
    }

    @Override
    public CompletableFuture<Receipt> evict(Collection<String> tags, Stamp since) {
        return evict(tags, since, false);
    }

    @Override
    public CompletableFuture<Receipt> announce(EntryKey key) {
        return evict(List.of(key.id()), Stamp.NONE, true);
    }

    private CompletableFuture<Receipt> evict(Collection<String> tags, Stamp since, boolean keepEntries) {
        return breaker.deliverOrKeep(
                tags,
                log -> evictions
                        .evict(log, tags, since, keepEntries)
                        .thenCompose(receipt -> reconnector.onceConfirmed(log.link(), receipt)));
    }

    @Override
    public Intent intend(Collection<String> tags) {
        return self.intents.open(tags);
    }

    @Override
    public CompletableFuture<Boolean> isIntended(Set<String> tags) {
        return redis.attempt(
                pipeline ->
                        Intents.inRedis(pipeline).thenApply(open -> open == null || !Collections.disjoint(tags, open)),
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
                .<@Nullable Set<String>>handle((reply, error) -> error != null
                        ? null
                        : KeyLayout.split(reply.text()).stream()
                                .map(TagIds::unescape)
                                .collect(Collectors.toSet()));
    }

    @Override
    public boolean hasOlderNodes() {
        return breaker.forReads() == null || self.sawOlderNodes;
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
        return onceListed(pipeline -> sets.size(pipeline, tag), 0L);
    }

    @Override
    public CompletableFuture<List<String>> sample(String tag, int limit) {
        return onceListed(
                pipeline -> TagSets.sample(pipeline, tag, Math.max(limit, 20))
                        .thenCompose(ids -> Futures.each(ids, id -> reader.inspect(pipeline, id)))
                        .thenApply(entries -> entries.stream()
                                .filter(entry -> entry.has(tag))
                                .map(EntryReader.Inspected::id)
                                .limit(limit)
                                .toList()),
                List.of());
    }

    @Override
    public CompletableFuture<@Nullable Header> inspect(String keyId) {
        return afterFill(
                        keyId,
                        pipeline -> reader.inspect(pipeline, keyId),
                        new EntryReader.Inspected(keyId, null, null))
                .<@Nullable Header>thenApply(entry -> entry.valid() ? entry.header() : null);
    }

    @Override
    public History history() {
        return history;
    }

    @Override
    public StoreStatus status() {
        LogReader log = breaker.forReads();
        return new StoreStatus(
                connector.kind(),
                log != null ? null : breaker.isHeld() ? "waiting for other nodes to reconnect" : reconnector.outage(),
                breaker.undelivered(),
                sweeper.backlog(),
                log == null ? List.of() : log.nodes());
    }

    private boolean arePrimariesConfirmed() {
        return connector.confirmedFor() > 0;
    }

    /** Runs an operation once all that this node has loaded is stored, and in its tags' sets. */
    private <T> CompletableFuture<T> onceListed(Function<Pipeline, CompletableFuture<T>> operation, T ifUnavailable) {
        return queuedFills
                .drain()
                .thenCompose(stored -> redis.attempt(
                        pipeline -> busyTags.listAll(pipeline).thenCompose(listed -> operation.apply(pipeline)),
                        ifUnavailable));
    }

    /** Runs an operation that reads a key, after the key's queued fill. */
    private <T> CompletableFuture<T> afterFill(
            String keyId, Function<Pipeline, CompletableFuture<T>> operation, T ifUnavailable) {
        return queuedFills.has(keyId)
                ? queuedFills.hurry(keyId).thenCompose(answered -> redis.attempt(operation, ifUnavailable))
                : redis.attempt(operation, ifUnavailable);
    }

    @Override
    public synchronized void stop() {
        if (running) {
            running = false;
            onceListed(pipeline -> completedFuture(true), false).join();
            cleaner.close();
            redis.withLog(log -> journal.flush(log.link()));
            reconnector.close();
            timer.close();
            breaker.suspend();
            self.acks.abandon();
            connector.close();
            // A fill that came during the stop would wait for an I/O thread that has ended.
            queuedFills.drain();
        }
    }

    @Override
    public synchronized void close() {
        if (breaker.undelivered() > 0) {
            start();
        }
        stop();
        breaker.close();
    }
}
