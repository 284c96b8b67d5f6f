package io.tagcache.compatibility.recipes;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;

class DataMigrationTest {

    @TempDir
    Path migrations;

    static class Prices {
        private final JdbcTemplate database;

        Prices(JdbcTemplate database) {
            this.database = database;
        }

        @CacheTagged("prices")
        public Integer price() {
            return database.queryForObject("select amount from price", Integer.class);
        }
    }

    @Test
    void aNodeThatAppliesAMigrationEmptiesTheCachesOfThoseThatAreRunning() throws IOException {
        Node.Builder application = Node.on(RedisServer.shared())
                .patient()
                .jdbc()
                .autoConfigure("Flyway")
                .beans(Prices.class, ClearCachesAfterMigration.class)
                .properties(
                        "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID(),
                        "spring.flyway.locations=filesystem:" + migrations);
        Files.writeString(
                migrations.resolve("V1__create.sql"), "create table price(amount int); insert into price values (1);");
        try (Node running = application.start()) {
            Prices prices = running.bean(Prices.class);
            cache(running, 1);

            running.bean(JdbcTemplate.class).update("update price set amount = 2");
            application.start().close();
            assertThat(prices.price())
                    .as("after a start with nothing to migrate")
                    .isEqualTo(1);

            Files.writeString(migrations.resolve("V2__cents.sql"), "update price set amount = amount * 100;");
            application.start().close();
            assertThat(prices.price()).isEqualTo(200);

            cache(running, 200);
            Files.writeString(migrations.resolve("V3__tax.sql"), "update price set amount = amount + 38;");
            Files.writeString(migrations.resolve("V4__broken.sql"), "update no_such_table set amount = 0;");
            assertThatException().isThrownBy(application::start).withStackTraceContaining("V4__broken");
            assertThat(prices.price()).isEqualTo(238);
        }
    }

    private static void cache(Node node, int expected) {
        assertThat(node.bean(Prices.class).price()).isEqualTo(expected);
        await().until(() -> !RedisServer.shared().keys(node.prefix() + ":1:e{*").isEmpty());
    }
}
