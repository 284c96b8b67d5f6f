package io.tagcache.transaction;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The titles of articles in a database of their own, as a connection outside any transaction sees them. */
final class Table {

    private static final AtomicLong ids = new AtomicLong();

    final String name = UUID.randomUUID().toString();
    final String url = "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1";
    private final JdbcTemplate jdbc = new JdbcTemplate(newDataSource());

    Table() {
        jdbc.execute("create table article (id bigint primary key, title varchar(100), follows_id bigint)");
        jdbc.execute("create table keyword (article_id bigint, word varchar(100))");
    }

    DataSource newDataSource() {
        return new DriverManagerDataSource(url, "sa", "");
    }

    String[] properties() {
        return new String[] {"spring.datasource.url=" + url, "spring.datasource.username=sa"};
    }

    long insert(String title) {
        long id = ids.incrementAndGet();
        jdbc.update("insert into article (id, title) values (?, ?)", id, title);
        return id;
    }

    /** Evicts nothing, so a reader that sees this title had no cached one. */
    void set(long id, String title) {
        jdbc.update("update article set title = ? where id = ?", title, id);
    }

    String title(long id) {
        return jdbc.queryForObject("select title from article where id = ?", String.class, id);
    }
}
