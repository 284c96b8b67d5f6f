package io.tagcache.jdbc.internal.journal;

import io.tagcache.jdbc.internal.journal.store.TableName;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Logs what is wrong with one journal, once for each time that it goes wrong, and at most once a minute. */
final class Warnings {

    private static final Log logger = LogFactory.getLog(Journal.class);
    private static final long QUIET = Duration.ofMinutes(1).toNanos();

    private boolean announced;
    private boolean behind;
    private long warnedAt = System.nanoTime() - QUIET;
    private List<TableName> uncovered = List.of();

    /** Takes whether this node installs triggers, in which case it warns only when that fails. */
    void check(Journal journal, boolean installs) {
        if (!journal.settled.isDone() && !journal.isLongBehind()) {
            return;
        }
        if (!journal.isBehind()) {
            if (!announced || behind) {
                logger.info(journal + " is up to date, so writes from outside the application evict too");
            }
            announced = true;
            behind = false;
        } else if (!behind && !journal.waitsForRedis() && System.nanoTime() - warnedAt >= QUIET) {
            behind = true;
            warnedAt = System.nanoTime();
            logger.warn(journal.describeLag());
        }
        List<TableName> missing = journal.tablesWithoutTriggers();
        if (!installs && !uncovered.containsAll(missing)) {
            logger.warn(journal.describe(missing));
        }
        uncovered = missing;
    }
}
