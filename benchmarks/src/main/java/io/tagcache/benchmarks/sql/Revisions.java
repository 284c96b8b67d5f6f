package io.tagcache.benchmarks.sql;

import io.tagcache.annotation.CacheTagged;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** The cached read by which {@link JournalRows} sees that a write has arrived. */
@Component("revisions")
public class Revisions {

    private final LongAdder loads = new LongAdder();
    private final JdbcTemplate jdbc;

    Revisions(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @CacheTagged
    public int of(long product) {
        loads.increment();
        return Objects.requireNonNull(
                jdbc.queryForObject("select revision from product where id = ?", Integer.class, product));
    }

    public long loads() {
        return loads.sum();
    }
}
