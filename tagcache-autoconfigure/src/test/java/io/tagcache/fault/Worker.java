package io.tagcache.fault;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tagcache.fault.History.Kind;
import io.tagcache.fault.Rows.Row;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.StoreStatus;
import io.tagcache.outage.KeptEvictions;
import io.tagcache.testing.Background;
import io.tagcache.testing.Heap;
import io.tagcache.testing.NodeProcess;
import jakarta.annotation.PreDestroy;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.env.Environment;

/** The readers and writers of one node. They pause between calls, so that Redis and the database get their turn. */
final class Worker implements NodeProcess.Commands {

    private static final int READS_PER_MILLISECOND = 15;
    private static final int LONGEST_BURST = 10_000;
    private static final int SLOW_READS_IN_A_ROW = 5;
    private static final long SLOW_READ = 50_000;
    private static final int HOT_ROWS = 3;

    private final Rows rows;
    private final Pages pages;
    private final DefaultTagCacheManager manager;
    private final IoThread io;
    private final Crash crash;
    private final int writePause;
    private final Path histories;
    private final int node;
    private final SplittableRandom seeds;
    private final KeptEvictions kept = new KeptEvictions();
    private final AtomicBoolean owesReplay = new AtomicBoolean();
    private final LongAdder operations = new LongAdder();
    private final LongAdder evictions = new LongAdder();
    private final List<Background<?>> threads = new CopyOnWriteArrayList<>();
    private final long startedAt = System.nanoTime();
    private volatile boolean running = true;

    Worker(Rows rows, Pages pages, DefaultTagCacheManager manager, IoThread io, Crash crash, Environment environment) {
        this.crash = crash;
        this.writePause = environment.getRequiredProperty("worker.write-pause", Integer.class);
        this.io = io;
        this.rows = rows;
        this.pages = pages;
        this.manager = manager;
        this.histories = Path.of(environment.getRequiredProperty("worker.histories"));
        this.node = environment.getRequiredProperty("worker.node", Integer.class);
        this.seeds = new SplittableRandom(environment.getRequiredProperty("worker.seed", Long.class));
    }

    @Override
    public String run(String command) {
        return String.valueOf(
                switch (command) {
                    case "start" -> start();
                    case "caching" -> isCaching();
                    case "stall" -> io.stall(1200);
                    case "heap" -> Heap.liveBytes();
                    case "operations" -> operations.sum();
                    case "evictions" -> evictions.sum();
                    case "stop" -> stop();
                    case "crash" -> crashWhileWriting();
                    case "die at attach", "die at promote" -> dieInPromotion(command.substring("die at ".length()));
                    case "overrun" -> overrunTheLog();
                    case "clear" -> {
                        manager.clearAll();
                        yield true;
                    }
                    default -> throw new IllegalArgumentException(command);
                });
    }

    private int start() {
        for (int i = 0; i < 2; i++) {
            repeat(2, this::readBurst);
            repeat(writePause, this::write);
            repeat(writePause, this::write);
            int watched = i;
            // A reader of many rows soon meets a miss, and waits it out, when its node stops hearing from Redis.
            repeat(5, (random, history) -> note(history, System.nanoTime(), rows.taggedByArgument(watched)));
        }
        repeat(25, this::readInTransaction);
        repeat(10, this::readLastRows);
        repeat(5, this::confirmReplay);
        return threads.size();
    }

    private long stop() {
        running = false;
        threads.forEach(Background::join);
        return operations.sum();
    }

    /** Writes each of the last rows in another way. The process ends when all have committed, so there is no answer. */
    private boolean crashWhileWriting() {
        crash.arm(new History(histories, node), seeds.split());
        writeLastRows();
        return false;
    }

    /** Loads rows that are seldom written, so that there are survivors. The process ends when it has sent this step. */
    private boolean dieInPromotion(String step) {
        IntStream.range(Rows.BUSY, Rows.ALL).forEach(id -> manager.evictTags("row:" + id));
        readLastRows(seeds.split(), new History(histories, node));
        io.haltAfterSending(step);
        for (int key = 0; running; key++) {
            manager.getCache("survivors").put(key, "value");
            LockSupport.parkNanos(MILLISECONDS.toNanos(100));
        }
        return false;
    }

    /** Evicts more tags than the logs in Redis and in the nodes hold. */
    private boolean overrunTheLog() {
        manager.evictTags(
                IntStream.range(0, 80_000).mapToObj(i -> "unused:" + i).toArray(String[]::new));
        return true;
    }

    /** Runs when the process is asked to end. The other threads go on until this is over. */
    @PreDestroy
    void shutDown() {
        writeLastRows();
        stop();
    }

    private void writeLastRows() {
        List<IntFunction<Row>> ways =
                List.of(rows::updateAndEvictKey, rows::updateAndPut, rows::update, rows::updateInTransaction);
        Background.together(ways.size(), way -> {
            write(new History(histories, node), Rows.BUSY + way, ways.get(way));
            return way;
        });
    }

    private void readLastRows(SplittableRandom random, History history) {
        for (int id = Rows.BUSY; id < Rows.ALL; id++) {
            note(history, System.nanoTime(), Rows.isKeyed(id) ? rows.keyed(id) : rows.taggedByArgument(id));
        }
    }

    private boolean isCaching() {
        StoreStatus status = manager.store().status();
        return status.outage() == null && status.undelivered() == 0;
    }

    private void repeat(int pauseMillis, BiConsumer<SplittableRandom, History> work) {
        SplittableRandom random = seeds.split();
        History history = new History(histories, node);
        threads.add(Background.run(() -> {
            while (running && history.hasRoom()) {
                try {
                    work.accept(random, history);
                } catch (RuntimeException | Error e) {
                    LogFactory.getLog(Worker.class).error("A call threw", e);
                    history.add(Kind.THREW, System.nanoTime(), 0, 0);
                }
                LockSupport.parkNanos(MILLISECONDS.toNanos(pauseMillis));
            }
        }));
    }

    /** Reads one entry again and again while that is quick, until the thread has caught up with its pace. */
    private void readBurst(SplittableRandom random, History history) {
        int id = random.nextInt(4) == 0 ? keyedRow(random) : taggedRow(random);
        int way = random.nextInt(4);
        long due = NANOSECONDS.toMillis(System.nanoTime() - startedAt) * READS_PER_MILLISECOND - history.size();
        long length = Math.max(SLOW_READS_IN_A_ROW, Math.min(due, LONGEST_BURST));
        for (int i = 0, slow = 0; i < length && slow < SLOW_READS_IN_A_ROW; i++) {
            long began = System.nanoTime();
            note(history, began, Rows.isKeyed(id) ? rows.keyed(id) : read(id, way, i));
            slow = System.nanoTime() - began > SLOW_READ ? slow + 1 : 0;
        }
    }

    private Row read(int id, int way, int repetition) {
        return switch (way) {
            case 0 -> rows.taggedByArgument(id);
            case 1 -> rows.taggedByResult(id);
            case 2 -> rows.taggedBesideCacheable(id);
            default -> pages.page(id).get(repetition % 2);
        };
    }

    /** Half of the calls go to a few rows, so that writes meet each other and the loads that they cause. */
    private static int taggedRow(SplittableRandom random) {
        return random.nextInt(random.nextBoolean() ? HOT_ROWS : Rows.TAGGED);
    }

    private static int keyedRow(SplittableRandom random) {
        return Rows.TAGGED + random.nextInt(random.nextBoolean() ? HOT_ROWS : Rows.BUSY - Rows.TAGGED);
    }

    private void readInTransaction(SplittableRandom random, History history) {
        long began = System.nanoTime();
        pages.inOneSnapshot(random.nextInt(HOT_ROWS)).forEach(row -> note(history, began, row));
    }

    private void note(History history, long began, Row row) {
        history.add(Kind.READ, began, row.id(), row.version());
        operations.increment();
    }

    private void write(SplittableRandom random, History history) {
        int tagged = taggedRow(random);
        int keyed = keyedRow(random);
        switch (random.nextInt(7)) {
            case 0, 1 -> write(history, tagged, rows::update);
            case 2, 3 -> write(history, tagged, rows::updateInTransaction);
            case 4 -> write(history, keyed, rows::updateAndEvictKey);
            case 5 -> write(history, keyed, rows::updateAndPut);
            default -> {
                pages.writeReadAndRollBack(tagged);
                history.add(Kind.ROLLED_BACK, System.nanoTime(), tagged, 0);
            }
        }
        operations.increment();
    }

    private void write(History history, int id, IntFunction<Row> method) {
        record Returned(Row row, long time) {}
        AtomicReference<Returned> returned = new AtomicReference<>();
        boolean delivered =
                kept.delivers("row:" + id, () -> returned.set(new Returned(method.apply(id), System.nanoTime())));
        history.add(
                delivered ? Kind.EVICTED : Kind.KEPT,
                returned.get().time(),
                id,
                returned.get().row().version());
        evictions.increment();
        if (!delivered) {
            owesReplay.set(true);
        }
    }

    /** Nodes apply the log in order, so an eviction that follows the replay returns only when all have applied both. */
    private void confirmReplay(SplittableRandom random, History history) {
        if (owesReplay.getAndSet(false)) {
            long began = System.nanoTime();
            if (isCaching() && kept.delivers("barrier", () -> manager.evictTags("barrier"))) {
                history.add(Kind.REPLAYED, began, 0, (int) NANOSECONDS.toMicros(System.nanoTime() - began) + 1);
            } else {
                owesReplay.set(true);
            }
        }
    }
}
