package io.tagcache.jdbc.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.generated.Sql;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TagsTest {

    @AfterAll
    static void close() throws SQLException {
        Shop.close();
    }

    static List<Database> databases() {
        return Database.chosen();
    }

    static Stream<Object[]> spared() {
        return Shop.cases("""
                * | select * from owner where id = 1                 | insert into owner (slug) values ('new')
                * | select name from owner where id = 1              | update owner set visits = visits + 1 where id = 1
                * | select * from owner where id = 1                 | update owner set name = 'x' where slug = 'bob'
                * | select * from owner where slug = 'ann'           | update owner set name = 'x' where id = 2
                * | select * from owner where slug = 'ann'           | update owner set slug = 'rob' where id = 2
                * | select * from country where code = 'de'          | update country set name = 'x' where code = 'fr'
                * | select * from pet                                | delete from pet where weight > 100
                * | select * from pet where owner_id = 1             | insert into pet (owner_id) values (2), (2)
                * | select * from pet where kind = 'dog'             | insert into pet (owner_id) values (1)
                * | select count(*) from pet where owner_id = 1      | update pet set owner_id = 1, name = 'x' where id = 1
                * | select * from line where (a, b) in ((1, 1), (2, 2)) | update line set n = 1 where a = 1 and b = 2
                * | select cost from visit, pet where pet_id = pet.id and pet_id = 1 | update pet set name = 'x' where id = 3
                * | select * from pets where id = 1                  | update pet set name = 'x' where id = 3
                * | select * from pets where id = 1                  | insert into pet (owner_id) values (1)
                * | select * from pets where owner_id = 1            | update owner set name = 'x' where id = 2
                * | select * from pet order by weight limit 1        | update pet set name = 'x' where id = 1
                * | select slug, name from owner order by visits, id limit 1 | update owner set name = 'x' where id = 2
                * | select id from owner order by born limit 1       | update owner set name = 'x', visits = 0 where id = 1
                * | select * from owner o left join pet p on p.owner_id = o.id left join visit v on v.pet_id = p.id where o.id = 1 order by v.id | insert into visit (pet_id) values (3)
                * | select p.id, o.id, o.name from pet p left join owner o on o.id = p.owner_id where p.id = 1 | update owner set name = 'x' where id = 2
                * | select v.id, p.id, p.name from visit v join pet p on p.id = v.pet_id order by v.id limit 1 offset 1 | insert into pet (name) values ('x')
                * | select p.* from pet p join owner o on o.id = p.owner_id where o.slug = 'ann' and p.weight > 0 | insert into pet (owner_id) values (2)
                * | select o.id, (select count(*) from pet p where p.owner_id = o.id) from owner o order by o.id limit 1 | insert into pet (owner_id) values (2)
                * | select o.id, count(p.id) from owner o left join pet p on p.owner_id = o.id where o.name = 'Ann' group by o.id | insert into pet (owner_id) values (2)
                * | select * from owner o where id = 1 and exists (select 1 from pet p where p.owner_id = o.id) | delete from pet where id = 3
                * | select count(p.id) from pet p left join owner o on o.id = p.owner_id where o.id = 1 | insert into pet (owner_id) values (2)
                * | select count(p.id) from pet p left join owner o on o.id = p.owner_id where o.id = 1 | insert into owner (slug) values ('new')
                * | select p.name, o.name from pet p join owner o on o.id = p.owner_id | insert into owner (slug) values ('new')
                P | select * from line where a = 1 and b = 1          | insert into line values (1, 2, 0) on conflict (a, b) do update set n = line.n + 1
                M | select * from line where a = 1 and b = 1         | insert into line values (1, 2, 0) on duplicate key update n = n + 1
                H | select * from line where a = 1 and b = 1         | merge into line (a, b, n) key (a, b) values (1, 2, 5)
                * | select * from pet where id = 1                   | update pet set name = 'x' where id = 2; update pet set name = 'y' where id = 3
                """);
    }

    @ParameterizedTest
    @MethodSource("spared")
    void aWriteThatCannotChangeAResultSparesIt(Database database, String query, String write) throws SQLException {
        for (boolean lock : List.of(true, false)) {
            Session session = Shop.filled(database);
            Session.Result read = session.query(query);

            Session.Written written = session.write(
                    new Sql(write, List.of(List.of()), false, 0),
                    Watches.of(read.plan().watches()),
                    lock);

            assertThat(written.failed()).isFalse();
            assertThat(session.query(query).rows()).isEqualTo(read.rows());
            assertThat(read.isEvictedBy(written))
                    .as("%s has %s, and %s", query, read.tags(), written.changes())
                    .isFalse();
        }
    }

    /** These have several right results, so a test against the database cannot tell a stale one. */
    static Stream<Object[]> hiddenRowsCount() {
        return Shop.cases("""
                * | select distinct p.owner_id, o.name from pet p left join owner o on o.id = p.owner_id and o.visits = p.weight order by p.owner_id limit 1 offset 1 | update owner set visits = 5 where id = 1
                * | select distinct o.id, o.visits * p.weight from owner o, pet p order by o.id limit 1 offset 1 | update owner set visits = 5 where id = 1
                M | select o.id, count(p.id) from owner o left join pet p on p.owner_id = o.id | insert into pet (owner_id) values (2)
                """);
    }

    @ParameterizedTest
    @MethodSource("hiddenRowsCount")
    void rowsThatAreMergedWithOthersStillCount(Database database, String query, String write) throws SQLException {
        Session session = Shop.filled(database);
        Session.Result read = session.query(query);

        Session.Written written = session.write(
                new Sql(write, List.of(List.of()), false, 0),
                Watches.of(read.plan().watches()),
                true);

        assertThat(read.isEvictedBy(written)).as("%s", read).isTrue();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void theChildrenOfANewRowConcernOnlyThoseWhomThatRowDoes(Database database) throws SQLException {
        Session session = Shop.filled(database);
        String query =
                "select name, (select count(*) from visit v where v.pet_id = p.id) from pet p where owner_id = ?";
        Session.Result first = session.query(query, 1);
        Session.Result second = session.query(query, 2);
        Watches watches = Watches.of(first.plan().watches());

        Session.Written parent = session.write(
                new Sql("insert into pet (owner_id) values (2)", List.of(List.of()), false, 0), watches, true);
        Integer id =
                Integer.valueOf(session.query("select max(id) from pet").rows().get(0));
        Session.Written child = session.write(
                new Sql("insert into visit (pet_id) values (?)", List.of(List.of(id)), false, 0), watches, true);

        assertThat(first.isEvictedBy(parent.and(child))).isFalse();
        assertThat(second.isEvictedBy(parent.and(child))).isTrue();
        assertThat(first.isEvictedBy(child)).isTrue();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aBatchThatSetsEveryColumnEvictsOnlyForThoseThatChange(Database database) throws SQLException {
        Session session = Shop.filled(database);
        Session.Result order = session.query("select id from owner order by born, slug");
        Session.Result names = session.query("select name from owner");
        List<List<Object>> rows = List.of(
                Arrays.asList("x", "bob", null, 2), List.of("y", "ann", LocalDateTime.of(2020, 1, 1, 10, 0), 1));

        Session.Written written = session.write(
                new Sql("update owner o set name = ?, slug = ?, born = ? where o.id = ?", rows, false, 0),
                Watches.of(order.plan().watches()),
                true);

        assertThat(order.isEvictedBy(written)).as("%s", written).isFalse();
        assertThat(names.isEvictedBy(written)).isTrue();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void theNamesThatUsersKnowKeepTheirMeaning(Database database) throws SQLException {
        Session session = Shop.filled(database);
        Session.Result first = session.query("select name from owner where id = 1");
        Session.Result second = session.query("select name from owner where id = 2");
        Session.Result bySlug = session.query("select name from owner where slug = 'ann'");
        Set<String> names = new HashSet<>(first.plan().watches());
        names.addAll(bySlug.plan().watches());

        assertThat(Tags.evictedWith("sql:Owner:1", Watches.of(names)))
                .containsAnyElementsOf(first.tags())
                .containsAnyElementsOf(bySlug.tags())
                .doesNotContainAnyElementsOf(second.tags());
        assertThat(evicted(session, "update owner set visits = 5 where id = 1"))
                .containsAnyElementsOf(Tags.carriedWith("sql:owner"))
                .containsAnyElementsOf(Tags.carriedWith("sql:owner:1"))
                .doesNotContainAnyElementsOf(Tags.carriedWith("sql:owner:2"));
        assertThat(evicted(session, "update owner set visits = 6 where visits = 0"))
                .containsAnyElementsOf(Tags.carriedWith("sql:owner:2"));
        assertThat(evicted(session, "insert into owner (slug) values ('new')"))
                .containsAnyElementsOf(Tags.carriedWith("sql:owner:100"));
        assertThat(evicted(session, "update country set name = 'x' where code = 'de'"))
                .containsAnyElementsOf(Tags.carriedWith("sql:country:DE"));
        assertThat(evicted(session, "update pet set name = 'x' where id = 1")).isEmpty();
        assertThat(bySlug.tags())
                .noneMatch(tag -> tag.contains("ann"))
                .map(Tags::shapeOf)
                .contains("sql:owner:slug=?/name");
    }

    private static Set<String> evicted(Session session, String sql) throws SQLException {
        Watches watches = Watches.of(Set.of(
                Tags.watchesOf("sql:owner:1").get(0),
                Tags.watchesOf("sql:country").get(0)));
        return session.write(new Sql(sql, List.of(List.of()), false, 0), watches, true).changes().stream()
                .flatMap(change -> Tags.tagsOf(change, watches).stream())
                .collect(Collectors.toSet());
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aResultThatWasNotShownOrHasOtherColumnsGivesNoAnchor(Database database) throws SQLException {
        Session session = Shop.filled(database);
        String sql = "select * from t left join pet p on p.owner_id = t.a";
        assertThat(session.query(sql).tags()).doesNotContain("sql:pet:rows");
        assertThat(Tags.tagsOf(session.plans.of(sql).read(new Parameters()))).contains("sql:pet:rows");

        try (Statement statement = session.connection.createStatement()) {
            statement.execute("insert into t values (1, 1, 2)");
            statement.execute("alter table t drop column id");
            assertThat(session.query(sql).tags()).contains("sql:pet:rows");
        } finally {
            session.define(List.of("drop table t", "create table t (id int primary key, a int, b int)"));
        }
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aLargeImportIsOneChangeThatSparesTheRowsThatWereFound(Database database) throws SQLException {
        Session session = Shop.filled(database);
        Plan plan = session.plans.of("insert into pet (id, owner_id) values (?, ?)");
        Write write = plan.write();
        IntStream.range(10, 10_000).forEach(id -> write.add(Session.parameters(List.of(id, 2))));

        Session.Written written = new Session.Written(write.changes(null), plan, false);

        assertThat(written.changes()).hasSize(1);
        assertThat(session.query("select * from pet where id = 1").isEvictedBy(written))
                .isFalse();
        assertThat(session.query("select * from pet where id = 9999").isEvictedBy(written))
                .isTrue();
        assertThat(session.query("select * from pet where owner_id = 2").isEvictedBy(written))
                .isTrue();
    }
}
