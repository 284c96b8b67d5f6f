package io.tagcache.benchmarks.app;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Objects;
import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** A table in H2's memory, whose statements are quick enough for the cost of following them to show. */
public final class ArticleTable {

    private final JdbcTemplate jdbc;

    private ArticleTable(DataSource dataSource, int rows) {
        this.jdbc = new JdbcTemplate(dataSource);
        jdbc.execute("create table article (id bigint primary key, title varchar(40))");
        for (int id = 0; id < rows; id++) {
            jdbc.update("insert into article values (?, ?)", id, "Article " + id);
        }
    }

    /** Adds the table to an application, with its pool and its transaction manager. */
    static void register(GenericApplicationContext beans, int rows) {
        beans.registerBean("dataSource", HikariDataSource.class, () -> {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
            return pool;
        });
        beans.registerBean(
                DataSourceTransactionManager.class,
                () -> new DataSourceTransactionManager(beans.getBean(DataSource.class)));
        beans.registerBean(ArticleTable.class, () -> new ArticleTable(beans.getBean(DataSource.class), rows));
    }

    public String title(long id) {
        return Objects.requireNonNull(jdbc.queryForObject("select title from article where id = ?", String.class, id));
    }

    public int retitle(long id, String title) {
        return jdbc.update("update article set title = ? where id = ?", title, id);
    }
}
