package io.tagcache.jdbc.testing;

import io.tagcache.annotation.CacheTagged;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.jdbc.core.JdbcTemplate;

/** Runs any query, through the cache or past it. */
public class Queries {

    private final JdbcTemplate jdbc;
    private final AtomicInteger loads = new AtomicInteger();

    public Queries(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @CacheTagged
    public List<String> cached(String sql, Object... parameters) {
        loads.incrementAndGet();
        return uncached(sql, parameters);
    }

    /** Returns the rows in sorted order, each as its columns with spaces between them. */
    public List<String> uncached(String sql, Object... parameters) {
        return jdbc
                .query(
                        sql,
                        (row, number) -> {
                            List<String> columns = new ArrayList<>();
                            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                                columns.add(row.getString(i));
                            }
                            return String.join(" ", columns);
                        },
                        parameters)
                .stream()
                .sorted()
                .toList();
    }

    public int loads() {
        return loads.get();
    }

    /** Calls {@link #cached} on the proxy of this class, and returns whether that was a hit. */
    public static boolean hits(Queries queries, String sql, Object... parameters) {
        int before = queries.loads();
        queries.cached(sql, parameters);
        return queries.loads() == before;
    }
}
