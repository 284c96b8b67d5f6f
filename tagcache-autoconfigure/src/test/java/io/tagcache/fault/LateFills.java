package io.tagcache.fault;

import static io.tagcache.testing.Waiting.await;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.ScriptOutputType;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Copies of the young entries that a primary had at one moment, which arrive later as the fills of a slow network would. */
final class LateFills {

    /** The copy has another token, because no fill is ever sent twice. */
    private static final String COPY = """
            local entry = redis.call('GET', KEYS[1])
            if entry and string.sub(entry, 61, 68) == string.rep('\\0', 8) then
              redis.call('SET', KEYS[2], string.sub(entry, 1, 4) .. 'late' .. string.sub(entry, 9), 'PX', 120000)
              return 1
            end
            return 0
            """;

    private static final String DELIVER = """
            local entry = redis.call('GET', KEYS[2])
            return entry and redis.call('SET', KEYS[1], entry, 'PX', 120000) and 1 or 0
            """;

    private final RedisServer primary;
    private final List<String> entries;

    LateFills(RedisServer primary) {
        this.primary = primary;
        this.entries = await().until(
                        () -> primary.keys("fault:1:e{*").stream()
                                .filter(entry -> run(COPY, entry))
                                .toList(),
                        copied -> !copied.isEmpty());
    }

    /** Stores the copies for a second, again and again, over whatever evictions and puts have left. */
    void deliver() {
        for (int i = 0; i < 10; i++) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            entries.forEach(entry -> run(DELIVER, entry));
        }
    }

    private boolean run(String script, String entry) {
        try {
            return primary.admin().<Boolean>eval(script, ScriptOutputType.BOOLEAN, entry, "late:" + entry);
        } catch (RedisCommandExecutionException e) {
            // On a busy machine the primary may have been replaced meanwhile.
            return false;
        }
    }
}
