package io.tagcache.internal.redis.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.connection.RedisSettings;
import io.tagcache.internal.redis.log.EvictionSender;
import io.tagcache.internal.redis.log.LogReader;
import io.tagcache.internal.redis.log.LogReader.Mode;
import io.tagcache.internal.redis.log.Roster;
import io.tagcache.internal.store.TagIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Performs the open intents of a node that has died or left. The database may commit that node's last write much later, as
 * when it waits for a lock. So the passes are repeated for ten minutes, each when twice as much time has gone by as at the last.
 * Any node may make any pass; two at once do no harm.
 */
final class IntentRecovery {
    private static final Log logger = LogFactory.getLog(IntentRecovery.class);
    private static final int LEASES_TO_SECOND_PASS = 2;
    private static final Duration LONGEST_LATE_COMMIT = Duration.ofMinutes(10);

    private final LogReader log;
    private final EvictionSender evictions;

    /** The milliseconds from the first pass to each pass. */
    private final List<Long> passes = new ArrayList<>(List.of(0L));

    IntentRecovery(RedisSettings settings, LogReader log, EvictionSender evictions) {
        this.log = log;
        this.evictions = evictions;
        long last = LONGEST_LATE_COMMIT.toMillis();
        for (long at = LEASES_TO_SECOND_PASS * settings.lease().toMillis(); at < last; at *= 2) {
            passes.add(at + settings.replicaLag().toMillis());
        }
        passes.add(last + settings.replicaLag().toMillis());
    }

    CompletableFuture<?> perform(Roster.Row gone) {
        Set<String> tags = new HashSet<>();
        return run("read", gone, 0, 0, tags).thenCompose(read -> {
            if (tags.contains(TagIds.EVERYTHING)) {
                logger.warn("A node has gone during a write whose tags were not known yet, so the cache is emptied");
                // The new epoch takes the node's row with it, so nobody else would make the later passes.
                passes.subList(1, passes.size())
                        .forEach(at -> log.link().loop().schedule(() -> log.sync(Mode.RESET), at, MILLISECONDS));
                return log.sync(Mode.RESET).thenApply(position -> true);
            } else if (!tags.isEmpty() && gone.passes() == 0) {
                logger.info("Evicting for a node that has gone with writes unfinished. Tags and keys: " + tags.size());
            }
            // The row of a node with no intents stays for two passes, in which the others see that it is gone.
            int next = (int) gone.passes() + 1;
            long pause = next < (tags.isEmpty() ? 2 : passes.size()) ? passes.get(next) - passes.get(next - 1) : 0;
            return evictions.replay(log, tags).thenCompose(evicted -> run("finish", gone, 0, pause, tags));
        });
    }

    /** Repeats a step until it has been through all slots, and adds the tags that it returns. */
    private CompletableFuture<Boolean> run(String action, Roster.Row gone, long from, long pause, Set<String> tags) {
        ScriptStep step = log.step(Script.RECOVER, action, ScriptStep.token(gone.node()), gone.due(), from, pause)
                .weighing(ScriptStep.MOST_TAGS);
        return log.pipeline().run(step).thenCompose(page -> {
            tags.addAll(KeyLayout.split(page.text()));
            return page.code() == 0 ? completedFuture(true) : run(action, gone, page.code(), pause, tags);
        });
    }
}
