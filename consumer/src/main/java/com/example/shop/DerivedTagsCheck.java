package com.example.shop;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;

/** Checks the jar of tagcache-jdbc, whose parser must work and must not be found under its own name. */
final class DerivedTagsCheck {

    private DerivedTagsCheck() {}

    static void run(ApplicationContext context, boolean enabled) throws SQLException, InterruptedException {
        TagCache cache = context.getBean(TagCacheManager.class).getCache("shop.stock");
        try (Connection connection = context.getBean(DataSource.class).getConnection();
                Statement sql = connection.createStatement()) {
            Callable<Integer> count = () -> {
                try (ResultSet row = sql.executeQuery("select items from stock where id = 1")) {
                    return row.next() ? row.getInt(1) : 0;
                }
            };
            sql.execute("create table stock (id int primary key, items int)");
            sql.execute("insert into stock values (1, 10), (2, 20)");
            cache.clear();
            // Nothing is cached until the new table's description has been read, in the background.
            for (int attempt = 0; attempt < 300 && cache.get(1) == null; attempt++) {
                cache.get(1, count);
                Thread.sleep(100);
            }

            sql.execute("update stock set items = 19 where id = 2");
            Assert.state(cache.get(1) != null, "A write to another row evicted the entry");

            sql.execute("update stock set items = 9 where id = 1");
            Integer items = cache.get(1, count);
            Assert.state(
                    Integer.valueOf(enabled ? 9 : 10).equals(items), "Read " + items + " after a write to its row");
        }
    }
}
