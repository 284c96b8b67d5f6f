package io.tagcache.fault;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** The application under test. Each write counts a row's version up. Some rows are evicted by tag, others by key. */
public class Rows {

    static final int TAGGED = 24;
    static final int BUSY = 32;

    /** Only a node that is about to end writes the last four rows, so no other eviction hides the loss of theirs. */
    static final int ALL = BUSY + 4;

    private final JdbcTemplate jdbc;
    private final Crash crash;

    public record Row(int id, int version) {}

    Rows(JdbcTemplate jdbc, Crash crash) {
        this.crash = crash;
        this.jdbc = jdbc;
    }

    static boolean isKeyed(int id) {
        return id >= TAGGED && id < BUSY + 2;
    }

    @CacheTagged("row:#{#id}")
    public Row taggedByArgument(int id) {
        return select(id);
    }

    @CacheTagged("row:#{#result.id}")
    public Row taggedByResult(int id) {
        return select(id);
    }

    @Cacheable("beside")
    @CacheTagged("row:#{#id}")
    public Row taggedBesideCacheable(int id) {
        return select(id);
    }

    @Cacheable(cacheNames = "keyed", key = "'row:' + #id", sync = true)
    public Row keyed(int id) {
        return select(id);
    }

    @EvictTags("row:#{#id}")
    public Row update(int id) {
        return countUp(id);
    }

    @Transactional
    @EvictTags("row:#{#id}")
    public Row updateInTransaction(int id) {
        return countUp(id);
    }

    @Transactional
    @CacheEvict(cacheNames = "keyed", key = "'row:' + #id")
    public Row updateAndEvictKey(int id) {
        return countUp(id);
    }

    @CachePut(cacheNames = "keyed", key = "'row:' + #id")
    public Row updateAndPut(int id) {
        return dawdle(countUp(id));
    }

    /** Writes a version below every floor, so that any caller who is given it counts as a violation. */
    @EvictTags("row:#{#id}")
    public void spoil(int id) {
        jdbc.update("update item set version = -1 where id = ?", id);
    }

    private Row select(int id) {
        return dawdle(new Row(id, jdbc.queryForObject("select version from item where id = ?", Integer.class, id)));
    }

    private Row countUp(int id) {
        return crash.written(new Row(id, nextVersion(id)));
    }

    int nextVersion(int id) {
        String sql = "select version from final table (update item set version = version + 1 where id = ?)";
        return jdbc.queryForObject(sql, Integer.class, id);
    }

    /** Now and then holds a row long enough for a write and its eviction to overtake it. */
    private static Row dawdle(Row row) {
        if (ThreadLocalRandom.current().nextInt(20) == 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(30));
        }
        return row;
    }
}
