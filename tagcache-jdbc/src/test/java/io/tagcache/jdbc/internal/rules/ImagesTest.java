package io.tagcache.jdbc.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.generated.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The query for the rows that a statement is about to change. */
class ImagesTest {

    @AfterAll
    static void close() throws SQLException {
        Shop.close();
    }

    static List<Database> databases() {
        return Database.chosen();
    }

    private static Write writeOf(Session session, String sql) {
        Write write = session.plans.of(sql).write();
        write.add(new Parameters());
        return write;
    }

    private static Watches watchesOf(Session session, String query) {
        return Watches.of(session.plans.of(query).watches());
    }

    static Stream<Object[]> unsafe() {
        return Shop.cases("""
                *  | update pet set name = 'x' where weight < rand()
                *  | update pet set name = 'x' where weight < extract(second from current_timestamp)
                *  | update pet set name = 'x' where weight in (select a from t)
                PM | update pet set name = 'x' where weight = bump()
                M  | update pet set name = 'x' where weight > 0 limit 1
                P  | update pet set name = 'x' where current of c
                P  | update pet set name = 'x', id = id + 100 where weight > 0
                *  | update pet set name = 'x' where weight = ?
                *  | update pet set weight = 1 where id = 1
                *  | update pet set name = 'x' where owner_id = 1
                """);
    }

    @ParameterizedTest
    @MethodSource("unsafe")
    void itIsNotRunIfItMightFindOtherRowsOrWouldNotHelp(Database database, String sql) {
        Session session = Shop.on(database);
        Watches watches = watchesOf(session, "select name from pet where owner_id = 1");

        assertThat(writeOf(session, "update pet set name = 'x' where weight > 0")
                        .wantsImages(watches, true))
                .isTrue();
        assertThat(writeOf(session, sql).wantsImages(watches, true)).isFalse();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aBatchHasNoneIfOneRunDecidesWhichRowsTheNextFinds(Database database) {
        Session session = Shop.on(database);
        Write batch =
                session.plans.of("update pet set weight = ? where weight = ?").write();
        Watches watches = watchesOf(session, "select * from pet where owner_id = 1");

        batch.add(Session.parameters(List.of(2, 1)));
        assertThat(batch.wantsImages(watches, true)).isTrue();
        batch.add(Session.parameters(List.of(3, 2)));
        assertThat(batch.wantsImages(watches, true)).isFalse();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aRowThatCameToMeetTheConditionMakesTheImagesUntrusted(Database database) throws SQLException {
        Session session = Shop.filled(database);
        String sql = "update pet set name = 'x' where weight > 8";
        Write write = writeOf(session, sql);
        write.readImages(session.connection, watchesOf(session, "select * from pet where owner_id = 1"), false, 0);
        assertThat(write.imagedRowTags()).contains("sql:pet:3");
        try (Statement statement = session.connection.createStatement()) {
            statement.execute("update pet set weight = 9 where id = 1");
            Session.Result read = session.query("select * from pet where owner_id = 1");

            long[] counts = {statement.executeUpdate(sql)};

            assertThat(read.isEvictedBy(new Session.Written(write.changes(counts), session.plans.of(sql), false)))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aColumnThatWasDroppedMeanwhileFailsNoTransaction(Database database) throws SQLException {
        Session session = Shop.on(database);
        Watches watches = watchesOf(session, "select * from u where b = 1");
        try (Statement statement = session.connection.createStatement()) {
            statement.execute("insert into u values (1, 1, 1)");
            statement.execute("alter table u drop column b");

            Session.Written written = session.write(
                    new Sql("update u set a = 2 where id = 1", List.of(List.of()), false, 0), watches, true);

            assertThat(written.failed()).isFalse();
            assertThat(session.query("select a from u").rows()).containsExactly("2");
        }
    }

    @ParameterizedTest
    @MethodSource("databases")
    void itLocksItsRowsAndNoMoreThanTheStatementWould(Database database) throws SQLException {
        Session session = Shop.filled(database);
        Watches watches = watchesOf(session, "select * from owner where visits = 0");
        try (Connection other = DriverManager.getConnection(session.url);
                Statement rival = other.createStatement()) {
            session.connection.setAutoCommit(false);
            Write batch = session.plans
                    .of("update owner set name = 'x', slug = ? where id = ?")
                    .write();
            batch.add(Session.parameters(List.of("ann", 1)));
            batch.add(Session.parameters(List.of("rob", 2)));

            batch.readImages(session.connection, watches, true, 0);

            assertThat(ids(rival, "for update skip locked")).isEmpty();
            if (database == Database.POSTGRESQL) {
                // An insert of a child takes this lock, which only a change to a unique column keeps out.
                assertThat(ids(rival, "for key share skip locked")).containsExactly(1);
            }
        } finally {
            session.connection.setAutoCommit(true);
        }
    }

    private static List<Integer> ids(Statement statement, String lock) throws SQLException {
        List<Integer> ids = new ArrayList<>();
        try (ResultSet rows = statement.executeQuery("select id from owner " + lock)) {
            while (rows.next()) {
                ids.add(rows.getInt(1));
            }
        }
        return ids;
    }
}
