package io.tagcache.jdbc.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.tagcache.TagCache;
import io.tagcache.jdbc.testing.Jdbc;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Writes that do not look like what they are, on any database. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class HiddenWritesTest extends SharedShop {

    @Override
    protected void prepare(Node.Builder builder) {
        Stream.of("\"lib.note\"", "note")
                .map(database::quoted)
                .forEach(table -> direct.batchUpdate(
                        "create table " + table
                                + " (id int, code int, name varchar(9), primary key (%s))"
                                        .formatted(table.equals("note") ? "id" : "code"),
                        "insert into " + table + " values (1, 2, 'a'), (2, 1, 'b')"));
    }

    @Test
    void aConnectionThatIsReachedThroughMetadataIsFollowed() {
        nodes.assertEvicts(NAME, () -> {
            try (Connection connection = nodes.dataSource.getConnection();
                    ResultSet tables = connection.getMetaData().getTables(null, null, "owner", null)) {
                // JDBC lets a driver give no statement here.
                Statement behind = tables.getStatement();
                Jdbc.run(behind == null ? connection.getMetaData().getConnection() : behind.getConnection(), RENAME);
            }
        });
    }

    @Test
    void aKeyThatTheDriverConvertsEvictsTheRowThatItBecomes() throws SQLException {
        List<Object> keys = List.of(4294967297L, new BigDecimal("1.4"), 1.4d, "1", " 1", "01", true);
        for (Object key : keys) {
            nodes.cache(NAME);
            try (Connection connection = nodes.dataSource.getConnection();
                    PreparedStatement update = connection.prepareStatement("update owner set name = ? where id = ?")) {
                update.setString(1, "by " + key);
                update.setObject(2, key, Types.INTEGER);
                update.executeUpdate();
            } catch (SQLException refused) {
                assertThat(refused.getSQLState())
                        .as("a data exception for " + key)
                        .matches("22...|07...|42...|HY000");
            }
            nodes.assertFresh(NAME);
        }
    }

    @Test
    void aQueryByAKeyThatTheDriverConvertsIsEvictedByTheRowThatItFinds() {
        for (Object key : List.of(new BigDecimal("1.4"), "01", 1.0d)) {
            Supplier<List<String>> query = () -> nodes.reader
                    .bean(JdbcTemplate.class)
                    .queryForList(
                            "select name from owner where id = ?",
                            new Object[] {key},
                            new int[] {Types.INTEGER},
                            String.class);
            TagCache cache = nodes.reader.cache("names");
            cache.get(key, query::get);
            cache.get(key, query::get);

            nodes.jdbc.update("update owner set name = ? where id = 1", "by " + key);

            assertThat(cache.get(key, query::get)).as("by " + key).isEqualTo(query.get());
        }
    }

    @Test
    void aTableWithADotInItsNameIsNotTakenForAnother() {
        String dotted = database.quoted("\"lib.note\"");
        for (String table : List.of(dotted, "note")) {
            nodes.assertEvicts(
                    "select name from " + table + " where id = 1",
                    () -> nodes.jdbc.update("update " + table + " set name = 'c' where code = 2"));
            nodes.assertEvicts(
                    "select name from " + table + " where code = 1",
                    () -> nodes.jdbc.update("update " + table + " set name = 'd' where id = 2"));
        }
    }

    @Test
    void aWriteThatIsWrappedInAnotherStatementEvicts() {
        String change = "update owner set name = concat(name, '!') where id = 1";
        List<String> wrapped = switch (database) {
            case H2 ->
                List.of(
                        "explain analyze " + change,
                        "execute immediate '" + change.replace("'", "''") + "'",
                        "select * from old table (" + change + ")");
            case POSTGRESQL ->
                List.of(
                        "explain analyze " + change,
                        "explain (analyze, costs off) " + change,
                        "prepare later as " + change + "; execute later; deallocate later",
                        "select 1; " + change,
                        "with changed as (" + change + ") select 1",
                        "/* select */ -- select\n" + change);
            case MARIADB ->
                List.of(
                        "set statement max_statement_time=5 for " + change,
                        "analyze " + change,
                        "analyze replace into owner (id, name) values (1, 'replaced')",
                        "execute immediate '" + change.replace("'", "''") + "'",
                        "begin not atomic " + change + "; end",
                        "/*! " + change + " */",
                        "/*M!100100 " + change + " */",
                        "if 1 then " + change + "; end if",
                        "select 1; " + change);
        };
        for (String statement : wrapped) {
            assertThatCode(() -> nodes.settle().assertEvicts(NAME, () -> nodes.jdbc.execute(statement)))
                    .as(statement)
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void aFunctionThatWritesEvictsFromAnyStatement() {
        List<String> statements = switch (database) {
            case H2 -> List.of("set @x = bump()", "values (bump())", "call bump()", "{call bump()}");
            case POSTGRESQL ->
                List.of("values (bump())", "select * from bump()", "select public.bump()", "select \"bump\"()");
            case MARIADB -> List.of("set @x = bump()", "do bump()", "values (bump())", "select shop.bump ()");
        };
        for (String statement : statements) {
            // A variable would stay on the connection.
            try (Node node = another().start()) {
                TwoNodes.settle(nodes.reader, node);
                assertThatCode(() -> nodes.assertEvicts(
                                "select n from tally where id = 2",
                                () -> node.bean(JdbcTemplate.class).execute(statement)))
                        .as(statement)
                        .doesNotThrowAnyException();
            }
        }
    }
}
