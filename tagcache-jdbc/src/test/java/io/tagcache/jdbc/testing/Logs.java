package io.tagcache.jdbc.testing;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** What tagcache logs in this JVM, from now until it is closed. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {

    private final Logger logger = (Logger) LoggerFactory.getLogger("io.tagcache");
    private final List<ILoggingEvent> events = new CopyOnWriteArrayList<>();

    public Logs() {
        start();
        logger.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        events.add(event);
    }

    public List<String> warningsWith(String text) {
        return messages(Level.WARN, text);
    }

    public List<String> infosWith(String text) {
        return messages(Level.INFO, text);
    }

    private List<String> messages(Level level, String text) {
        return events.stream()
                .filter(event -> event.getLevel().equals(level))
                .map(ILoggingEvent::getFormattedMessage)
                .filter(message -> message.contains(text))
                .toList();
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}
