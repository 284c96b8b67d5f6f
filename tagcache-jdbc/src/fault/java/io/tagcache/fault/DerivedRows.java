package io.tagcache.fault;

import io.tagcache.annotation.CacheTagged;
import java.sql.PreparedStatement;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.jdbc.support.KeyHolder;

/**
 * The application with no tag named on a read, so that only derived tags keep its entries fresh. The tags that its writes
 * still evict are on no entry. They tell the worker whether an eviction reached Redis.
 */
public class DerivedRows extends Rows {

    private final JdbcTemplate jdbc;

    DerivedRows(JdbcTemplate jdbc, Crash crash) {
        super(jdbc, crash);
        this.jdbc = jdbc;
    }

    @Override
    @CacheTagged
    public Row taggedByArgument(int id) {
        return super.taggedByArgument(id);
    }

    @Override
    @CacheTagged
    public Row taggedByResult(int id) {
        return super.taggedByResult(id);
    }

    @Override
    @Cacheable("beside")
    @CacheTagged
    public Row taggedBesideCacheable(int id) {
        return super.taggedBesideCacheable(id);
    }

    /** Uses a plain update by key, which evicts its row and no other. */
    @Override
    int nextVersion(int id) {
        KeyHolder version = new GeneratedKeyHolder();
        jdbc.update(
                connection -> {
                    PreparedStatement update = connection.prepareStatement(
                            "update item set version = version + 1 where id = ?", new String[] {"version"});
                    update.setInt(1, id);
                    return update;
                },
                version);
        return version.getKeyAs(Integer.class);
    }
}
