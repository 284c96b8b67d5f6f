package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.tagcache.EntryOptions;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.StoreStatus;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.slf4j.LoggerFactory;

/**
 * What tests of failures share: a stand-in for the database, whose rows are counters, and what the store and Lettuce
 * log.
 */
public abstract class Scene {

    protected static final String CACHE = "rows";
    protected static final String UNAVAILABLE = "Redis is unavailable";

    /** Far more than a call may take, and far less than Lettuce's own timeout. */
    protected static final Duration BOUNDED = Duration.ofSeconds(10);

    private final Map<String, Integer> database = new ConcurrentHashMap<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final List<ILoggingEvent> log = new CopyOnWriteArrayList<>();

    @BeforeEach
    void captureLog() {
        Logger logger = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                if (event.getLoggerName().matches("io\\.(tagcache\\.internal\\.redis|lettuce).*")) {
                    log.add(event);
                }
            }
        };
        appender.start();
        logger.addAppender(appender);
        opened.push(() -> logger.detachAppender(appender));
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    protected <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Describes a node for a test that is not about timeouts, so that a busy machine causes it no outage. */
    protected static Node.Builder patientOn(Redis redis) {
        return Node.on(redis).properties("tagcache.redis.timeout=10s", "tagcache.redis.connect-timeout=10s");
    }

    /** Undoes {@link #patientOn} for the one node that is to give up on a silent server. */
    protected static Node.Builder withDefaultTimeouts(Node.Builder node) {
        return node.withoutProperty("tagcache.redis.timeout").withoutProperty("tagcache.redis.connect-timeout");
    }

    protected Node start(Node.Builder node) {
        return closing(node.start());
    }

    /** Reads a row through the cache, under its name as a tag. */
    protected int read(Node node, String row) {
        return read(node, row, () -> stored(row));
    }

    protected int read(Node node, String row, Callable<Integer> loader) {
        return node.cache(CACHE).get(row, EntryOptions.tags(row, "all"), loader);
    }

    protected int stored(String row) {
        return database.getOrDefault(row, 0);
    }

    /** Counts a row up, evicts its tag, and returns its new value. */
    protected int write(Node node, String row) {
        int value = writeWithoutEvicting(row);
        node.manager().evictTags(row);
        return value;
    }

    protected int writeWithoutEvicting(String row) {
        return database.merge(row, 1, Integer::sum);
    }

    protected boolean isHit(Node node, String row) {
        AtomicBoolean hit = new AtomicBoolean(true);
        read(node, row, () -> {
            hit.set(false);
            return stored(row);
        });
        return hit.get();
    }

    /** Reads a row until it is a hit on each node. */
    protected void cache(String row, Node... nodes) {
        await().until(() -> List.of(nodes).stream().allMatch(node -> isHit(node, row)));
        List.of(nodes).forEach(Node::awaitFills);
    }

    /** Waits until the nodes have replayed what they kept, and cache again. */
    protected void awaitCaching(Node... nodes) {
        cache(UUID.randomUUID().toString(), nodes);
    }

    protected void assertCoherent(Node writer, Node reader) {
        String row = UUID.randomUUID().toString();
        cache(row, writer, reader);
        int written = write(writer, row);
        assertThat(read(reader, row)).isEqualTo(written);
    }

    protected static StoreStatus status(Node node) {
        return node.bean(DefaultTagCacheManager.class).store().status();
    }

    protected static void awaitOutage(Node node) {
        await().until(() -> status(node).outage() != null);
    }

    protected static Duration timeOf(Runnable action) {
        long began = System.nanoTime();
        action.run();
        return Duration.ofNanos(System.nanoTime() - began);
    }

    protected List<String> logged(Level level) {
        return log.stream()
                .filter(event -> event.getLevel().equals(level))
                .map(ILoggingEvent::getFormattedMessage)
                .toList();
    }

    protected List<String> warnings(String containing) {
        return logged(Level.WARN).stream()
                .filter(warning -> warning.contains(containing))
                .toList();
    }
}
