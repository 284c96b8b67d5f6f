package io.tagcache.jdbc.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Writes that a node makes while it starts, before anything has asked for its cache manager. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class StartUpTest {

    private static final String NAME = "select name from owner where id = 1";
    private static final String RENAME = "update owner set name = 'new'";

    @TempDir
    Path migrations;

    @Parameter
    Database database;

    private String url;
    private Node.Builder nodes;
    private Node running;
    private Queries queries;

    @BeforeEach
    void cacheTheOldName() {
        url = database.fresh();
        nodes = TwoNodes.on(url);
        Database.direct(url)
                .execute(
                        "create table owner (id int primary key, name varchar(9)); insert into owner values (1, 'old')");
        running = nodes.start();
        queries = running.bean(Queries.class);
        assertThat(queries.cached(NAME)).containsExactly("old");
    }

    @AfterEach
    void stop() {
        running.close();
    }

    private Node.Builder migrating() throws IOException {
        Files.writeString(migrations.resolve("V2__rename.sql"), RENAME + ";");
        return nodes.autoConfigure("Flyway")
                .properties(
                        "spring.flyway.locations=filesystem:" + migrations, "spring.flyway.baseline-on-migrate=true");
    }

    @Test
    void aFlywayMigrationEvictsAndALaterStartWithNoneDoesNot() throws IOException {
        migrating().start().close();
        assertThat(queries.cached(NAME)).containsExactly("new");

        nodes.start().close();
        assertThat(Queries.hits(queries, NAME)).isTrue();
    }

    @Test
    void aMigrationOnFlywaysOwnDataSourceEvicts() throws IOException {
        migrating()
                .properties("spring.flyway.url=" + url, "spring.flyway.user=" + database.pick("sa", "test", "root"))
                .start()
                .close();

        assertThat(queries.cached(NAME)).containsExactly("new");
    }

    @Test
    void aWriteIsEvictedThoughTheApplicationThenFailsToStart() {
        nodes.initializer(context -> context.registerBean("failing", Object.class, () -> {
            context.getBean(JdbcTemplate.class).update(RENAME);
            throw new IllegalStateException("Broken");
        }));
        assertThatThrownBy(nodes::start).hasRootCauseMessage("Broken");

        assertThat(queries.cached(NAME)).containsExactly("new");
    }

    @Test
    void aWriteOnAnotherThreadIsEvictedOnceTheManagerExists() {
        Node.Builder writer = nodes.initializer(context -> context.registerBean("early", Object.class, () -> {
            DataSource dataSource = context.getBean(DataSource.class);
            Object count = CompletableFuture.supplyAsync(() -> new JdbcTemplate(dataSource).update(RENAME))
                    .join();
            assertThat(context.getBeanFactory().containsSingleton("tagCacheManager"))
                    .isFalse();
            return count;
        }));
        writer.start().close();

        assertThat(queries.cached(NAME)).containsExactly("new");
    }
}
