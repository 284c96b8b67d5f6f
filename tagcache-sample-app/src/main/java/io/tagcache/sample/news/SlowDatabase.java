package io.tagcache.sample.news;

import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** H2, made as slow as a database that is worth a cache. */
@Component
class SlowDatabase {

    private final JdbcClient jdbc;
    private final Duration delay;

    SlowDatabase(JdbcClient jdbc, @Value("${news.query-delay}") Duration delay) {
        this.jdbc = jdbc;
        this.delay = delay;
    }

    JdbcClient.StatementSpec sql(String sql) {
        try {
            Thread.sleep(delay.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return jdbc.sql(sql);
    }
}
