package io.tagcache.jdbc.safety;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.Stack;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.jdbc.testing.Work;
import io.tagcache.testing.Node;
import java.io.OutputStream;
import java.io.StringReader;
import java.sql.Blob;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.ThrowingConsumer;

/** The ways to write, and to be a tenant, that only PostgreSQL has. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("io.tagcache.jdbc.testing.Database#postgresql")
class PostgresqlTest extends SharedShop {

    private static final String DOCUMENT = "select encode(lo_get(body), 'escape') from document where id = 1";

    @Override
    protected void prepare(Node.Builder builder) {
        direct.execute("""
                create extension dblink;
                insert into archive.owner values (1, 'archived');
                create table document (id int primary key, body oid);
                insert into document values (1, lo_from_bytea(0, 'old'));
                create role ann; create role bob;
                create table diary (id int primary key, author text);
                insert into diary values (1, 'ann'), (2, 'bob');
                grant select on diary to ann, bob;
                alter table diary enable row level security;
                create policy own on diary using (author = current_user)""");
        builder.beans(Documents.class);
    }

    @Test
    void aWriteThroughDblinkEvictsThoughItsTransactionRollsBack() {
        String self = url.replace("jdbc:", "");
        nodes.assertEvicts(NAME, () -> nodes.jdbc.queryForList("select dblink_exec(?, ?)", self, RENAME));

        nodes.settle()
                .assertEvicts(
                        NAME,
                        () -> nodes.transactions.executeWithoutResult(transaction -> {
                            nodes.jdbc.queryForList(
                                    "select dblink_exec(?, ?)", self, "update owner set name = 'newer'");
                            transaction.setRollbackOnly();
                        }));
    }

    @Test
    void aLargeObjectThatAFunctionOrABlobChangesIsNotStale() {
        Documents documents = nodes.reader.bean(Documents.class);
        Map<String, Work> writes = Map.of(
                "put", () -> nodes.jdbc.queryForList("select lo_put(body, 0, 'put') from document where id = 1"),
                "set", () -> changeBlob(blob -> blob.setBytes(1, "set".getBytes(UTF_8))),
                "out",
                        () -> changeBlob(blob -> {
                            try (OutputStream stream = blob.setBinaryStream(1)) {
                                stream.write("out".getBytes(UTF_8));
                            }
                        }));
        writes.forEach((text, write) -> {
            nodes.settle();
            for (int call = 0; call < 2; call++) {
                nodes.queries.cached(DOCUMENT);
                documents.text();
            }

            write.runUnchecked();

            assertThat(documents.text()).as("through a Blob").isEqualTo(text);
            assertThat(nodes.queries.cached(DOCUMENT)).containsExactly(text);
        });
    }

    private void changeBlob(ThrowingConsumer<Blob> change) {
        nodes.transactions.executeWithoutResult(transaction -> nodes.jdbc.query(
                "select body from document where id = 1", (RowCallbackHandler) row -> change.accept(row.getBlob(1))));
    }

    @Test
    void copyThroughTheDriversConnectionEvicts() {
        assertThatCopyEvicts(nodes.dataSource, 10);
    }

    @Test
    void copyEvictsWhenThePoolIsOverADataSourceBean() {
        Node.Builder builder = Stack.with(another(), "driver", () -> {
                    PGSimpleDataSource driver = new PGSimpleDataSource();
                    driver.setUrl(url);
                    return driver;
                })
                .initializer(context -> context.registerBean(
                        "dataSource",
                        HikariDataSource.class,
                        () -> {
                            HikariDataSource pool = new HikariDataSource();
                            pool.setDataSource(context.getBean("driver", DataSource.class));
                            pool.setMaximumPoolSize(2);
                            return pool;
                        },
                        definition -> definition.setPrimary(true)));
        try (Node node = builder.start()) {
            TwoNodes.settle(nodes.reader, node);
            assertThatCopyEvicts(node.bean(DataSource.class), 20);
        }
    }

    private void assertThatCopyEvicts(DataSource dataSource, int firstId) {
        for (boolean autoCommit : List.of(true, false)) {
            int id = firstId + (autoCommit ? 0 : 1);
            nodes.settle().assertEvicts("select count(*) from tree", () -> {
                try (Connection connection = dataSource.getConnection()) {
                    connection.setAutoCommit(autoCommit);
                    connection
                            .unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyIn("copy tree (id) from stdin", new StringReader(id + "\n"));
                    if (!autoCommit) {
                        connection.commit();
                    }
                }
            });
        }
    }

    @Test
    void pollingForNotificationsEvictsNothing() {
        nodes.assertKeeps(NAME, () -> {
            try (Connection connection = nodes.dataSource.getConnection()) {
                Jdbc.run(connection, "listen orders", "notify orders", "select pg_notify('orders', 'x')");
                assertThat(connection.unwrap(PGConnection.class).getNotifications())
                        .hasSize(2);
                Jdbc.run(connection, "unlisten *");
            }
        });
    }

    @Test
    void aLocalSearchPathIsAScopeUntilItsTransactionEnds() {
        for (int round = 0; round < 3; round++) {
            assertThat(after("set local search_path to archive", NAME)).containsExactly("archived");
            assertThat(after("set local search_path to public", NAME)).containsExactly("old");
            assertThat(after("select set_config('search_path', 'archive', true)", NAME))
                    .containsExactly("archived");
            assertThat(nodes.queries.cached(NAME)).containsExactly("old");
        }
        assertThat(nodes.hits(NAME)).isTrue();
    }

    @Test
    void aRoleIsAScope() {
        String diary = "select author from diary";
        for (int round = 0; round < 3; round++) {
            assertThat(after("set local role ann", diary)).containsExactly("ann");
            assertThat(after("set local role bob", diary)).containsExactly("bob");
            assertThat(after("set local session authorization ann", diary)).containsExactly("ann");
            assertThat(nodes.queries.cached(diary)).containsExactly("ann", "bob");
        }
    }

    private List<String> after(String setting, String query) {
        return nodes.reader.bean(TransactionTemplate.class).execute(transaction -> {
            nodes.reader.bean(JdbcTemplate.class).execute(setting);
            return nodes.queries.cached(query);
        });
    }

    static class Documents {

        private final JdbcTemplate jdbc;

        Documents(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @CacheTagged
        @Transactional(readOnly = true)
        public String text() {
            return jdbc.queryForObject(
                    "select body from document where id = 1",
                    (row, number) -> new String(row.getBlob(1).getBytes(1, 3), UTF_8));
        }
    }
}
