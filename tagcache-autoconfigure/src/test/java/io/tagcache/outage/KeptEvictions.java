package io.tagcache.outage;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Learns from the debug log which evictions in this JVM were kept for replay, since their callers are not told. */
public final class KeptEvictions extends AppenderBase<ILoggingEvent> implements AutoCloseable {

    private final Logger logger = (Logger) LoggerFactory.getLogger("io.tagcache.internal.redis.outage.ReplayQueue");
    private final Map<String, Integer> counts = new ConcurrentHashMap<>();

    public KeptEvictions() {
        start();
        logger.setLevel(Level.DEBUG);
        logger.setAdditive(false);
        logger.addAppender(this);
    }

    /** Returns how often the tag or key that ends in this text has been kept. */
    public int count(String ending) {
        return counts.entrySet().stream()
                .filter(kept -> kept.getKey().endsWith(ending))
                .mapToInt(Map.Entry::getValue)
                .sum();
    }

    /** Runs an action that evicts the tag or key that ends in this text, and returns whether that reached Redis. */
    public boolean delivers(String ending, Runnable action) {
        int before = count(ending);
        action.run();
        return count(ending) == before;
    }

    @Override
    protected void append(ILoggingEvent event) {
        String message = event.getFormattedMessage();
        for (String id : message.substring(message.indexOf('[') + 1, message.length() - 1)
                .split(", ", -1)) {
            counts.merge(id.replaceAll("[\"']", ""), 1, Integer::sum);
        }
    }

    @Override
    public void close() {
        logger.detachAppender(this);
        logger.setAdditive(true);
        logger.setLevel(null);
    }
}
