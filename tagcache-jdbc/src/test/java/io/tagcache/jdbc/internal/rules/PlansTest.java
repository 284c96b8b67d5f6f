package io.tagcache.jdbc.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.testing.Database;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlansTest {

    @AfterAll
    static void close() throws SQLException {
        Shop.close();
    }

    static List<Database> databases() {
        return Database.chosen();
    }

    static Stream<Object[]> statements() {
        return Shop.cases("""
                *  | reads t, locks                  | /* a comment */ select * from t for update
                P  | reads t, locks                  | select * from t for no key update of t skip locked
                M  | reads t, locks                  | select * from t lock in share mode
                HP | reads t                         | select * from t where a like ? escape '\\' and b like ? escape '\\'
                M  | reads t                         | select * from t where a like replace(?, '\\\\', '\\\\\\\\') and b = insert('a', 1, 1, 'b')
                *  | reads t u                       | (select a from t) union (select a from u) order by 1
                *  | reads t u                       | select * from t where a = any(table u)
                *  | reads t u                       | with x as (select * from u) select * from t, x
                *  | reads t u                       | with u as (select * from t) select * from u
                HP | reads t                         | select * from t /* a /* nested */ delete from u */
                M  | reads t                         | select * from t where a = 'it\\'s' # delete from u
                M  | reads anything                  | select * from t where a = '\\' union select * from u -- '
                M  | reads t u                       | select a --(select 1 from u) from t
                HP | reads t                         | select a from t --note
                P  | reads t                         | select * from t where a ?? 'k' and b = $x$ delete $x$
                *  | reads owner pet                 | select * from pets
                *  | reads owner, CLOCK              | select * from recent
                *  | reads t, CLOCK                  | select * from t where a < current_date
                P  | reads t, CLOCK                  | select * from t where a < 'today'::date
                *  | reads anything, OTHER, unknown  | select * from missing
                *  | reads anything, UNCOMMITTED     | select * from t with (nolock)
                *  | OTHER                           | select * from information_schema.tables
                *  | nothing                         | select 1 from ignored
                *  | locks                           | delete from ignored
                *  | writes anything, DDL            | select * into u from t
                *  | writes anything, unknown        | select made_later(1)
                P  | reads t, writes t, locks        | with d as (delete from t returning *) select * from d, t
                H  | writes anything, unknown        | select * from old table (delete from t)
                *  | writes t                        | insert into t values ('please update or delete')
                M  | writes t, locks                 | insert into t values (1) on duplicate key update a = values(a)
                M  | writes t u, locks               | update t, u set u.a = 1 where t.id = 1
                M  | writes t, locks                 | delete x from t x where x.id = 1
                P  | writes t, locks                 | update t set a = u.a from u where u.id = t.id
                HP | writes t, locks                 | merge into t using u on t.id = u.id when matched then delete
                *  | writes pet visit, locks         | delete from pet;
                *  | reads u, writes t, locks        | select 1 from u; delete from t
                *  | writes anything, MAY_COMMIT     | {call p(?)}
                *  | writes anything, MAY_COMMIT     | explain analyze delete from t
                *  | writes anything, MAY_COMMIT     | analyze replace into t values (1)
                M  | writes anything, DDL, MAY_COMMIT | /*!40000 alter table t disable keys */
                M  | writes anything                 | select 1 /*! , (delete from t) */
                M  | writes t, locks                 | set statement max_statement_time=5 for update t set a = 1
                *  | writes anything, DDL, MAY_COMMIT | create trigger x before insert on t begin set a = 1; end
                P  | writes t, locks                 | truncate t
                P  | writes owner pet visit, locks   | truncate table owner restart identity cascade
                HM | writes t, locks, MAY_COMMIT     | truncate table t
                P  | writes totals, locks            | refresh materialized view concurrently totals
                P  | reads totals                    | select * from totals
                P  | reads event                     | select * from event_1
                P  | reads owner secret              | select * from secret where id = 1
                P  | reads lib.note                  | select * from "lib.note"
                P  | reads note                      | select unaccent(body) from lib.note
                PM | reads pet                       | select pet_count(1)
                P  | reads visit                     | select atomic_count()
                P  | CLOCK                           | select lately()
                PM | reads u, writes u, locks        | select bump()
                P  | writes anything                 | select dynamic()
                P  | writes anything, OTHER          | select dblink_exec('x', 'y')
                P  | writes anything, OTHER          | select lo_put(1, 0, 'x')
                P  | OTHER                           | select nextval('s')
                P  | locks, OTHER                    | select pg_advisory_xact_lock(1)
                PM | writes note, locks              | update note set body = 'x' where id = 1
                PM | writes note                     | insert into note (id) values (1)
                PM | writes audit note, locks        | delete from note where id = 1
                *  | nothing                         | set local statement_timeout = 5
                P  | nothing                         | set application_name = 'create-order'
                *  | nothing                         | rollback to savepoint a
                M  | writes anything, MAY_COMMIT     | set foreign_key_checks = 1
                M  | nothing                         | SET foreign_key_checks=?, sql_safe_updates=?
                M  | reads t                         | select st_area(a), json_pretty(b) from t
                HM | locks, MAY_COMMIT               | lock tables t write
                *  | MAY_BEGIN                       | set autocommit = 0
                *  | MAY_BEGIN                       | commit and chain
                *  | BEGINS                          | start transaction read only
                *  | COMMITS                         | COMMIT WORK;
                *  | ROLLS_BACK                      | rollback
                """);
    }

    @ParameterizedTest
    @MethodSource("statements")
    void knowsWhatAStatementMayDo(Database database, String expected, String sql) {
        assertThat(describe(Shop.on(database).plans.of(sql))).as(sql).isEqualTo(expected);
    }

    private static String describe(Plan plan) {
        StringJoiner said = new StringJoiner(", ").setEmptyValue("nothing");
        if (plan.writesAnything()) {
            said.add("writes anything");
        } else {
            add(
                    said,
                    plan.reads(),
                    "reads " + (plan.readsAnything() ? "anything" : String.join(" ", plan.tablesRead())));
            add(said, plan.writes(), "writes " + String.join(" ", plan.tablesWritten()));
            add(said, plan.locks(), "locks");
        }
        add(
                said,
                plan.doubt() != null,
                plan.doubt() == null ? "" : plan.doubt().kind().name());
        add(said, plan.namesUnknown(), "unknown");
        add(said, plan.changesSchema(), "DDL");
        add(said, plan.control() != Control.NONE, plan.control().name());
        return said.toString();
    }

    private static void add(StringJoiner said, boolean applies, String text) {
        if (applies) {
            said.add(text);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select (select 1 from u) from t",
                "select coalesce(a, (select 1 from u)) from t",
                "select a from t order by (select 1 from u)",
                "select a from t limit (select 1 from u)",
                "select a from t group by (select 1 from u)",
                "select sum(a) filter (where a in (select 1 from u)) from t",
                "select sum(a) over (partition by (select 1 from u)) from t",
                "select array(select 1 from u) from t",
                "select a from t, lateral (select 1 from u) x",
                "select a from t where a > all (select 1 from u)",
                "select a from t where a in ((select 1) union select 1 from u)",
                "select a from t, unnest((select b from u)) x",
                "select case when exists (select 1 from u) then 1 end from t",
                "select a from (t join u on 1 = 1)",
                "select a from t join t x on left(x.a, 1) = 1 straight_join u",
                "select a from t where a is distinct from b except select a from u",
                "select json_object('a': (select 1 from u)) from t"
            })
    void findsATableInAnyClause(String sql) {
        for (Database database : databases()) {
            assertThat(describe(Shop.on(database).plans.of(sql))).isEqualTo("reads t u");
        }
    }

    static Stream<Object[]> conditionsThatOtherRowsMeet() {
        return Shop.cases("""
                * | select * from t where id = 1 and a in (2) or b
                M | select * from t where (id = 1 and a || b)
                * | select * from t where id = 1 and a xor b
                * | select * from t where not (id = 1)
                * | select * from t where id = 1 is not true
                * | select * from t where id = 1 = false
                * | select * from t where id = 1 + 1
                * | select * from t where id = 1::text::int + 1
                * | select * from t where id in (1, a)
                * | select * from t where id in (1, 2 + a)
                * | select * from t where id not in (1)
                * | select * from t where a between 0 and id = 1
                * | select * from t where case when a > 0 and id = 1 and b > 0 then false else true end
                * | select * from t where case when end > 0 and id = 1 and b > 0 then false else true end
                * | select * from t where id = 1 and offset = 2 or b
                * | select * from t a join t b on true where a.id = 1
                * | select * from t full join u using (id) where id = 1
                * | select * from t left join u on t.id = 1
                * | select * from t where id = 1 union select * from t
                * | select * from t x (a, id) where id = 1
                * | select * from t where id = 1.5
                * | select * from t where id = '1e0'
                * | select * from u where exists (select * from t where u.id = 1)
                M | select * from t where "id" = 1
                """);
    }

    @ParameterizedTest
    @MethodSource("conditionsThatOtherRowsMeet")
    void takesNoKeyFromAConditionThatOtherRowsCanMeet(Database database, String sql) {
        assertThat(tagsOf(database, sql, new Parameters()))
                .anyMatch(tag -> tag.startsWith("sql:t:rows") || tag.equals("sql:*"));
    }

    private static Set<String> tagsOf(Database database, String sql, Parameters parameters) {
        return Tags.tagsOf(Shop.on(database).plans.of(sql).read(parameters));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aValueThatTheDriverMayChangeIsNoKey(Database database) {
        Parameters parameters = new Parameters();
        Method setter = Session.setter("setObject", Object.class, int.class);

        parameters.set(setter, new Object[] {1, 4_294_967_297L, Types.INTEGER});
        assertThat(tagsOf(database, "select * from t where id = ?", parameters)).contains("sql:t:rows");
        parameters.set(setter, new Object[] {1, 7L, Types.BIGINT});
        assertThat(tagsOf(database, "select * from t where id = ?", parameters))
                .containsExactly("sql", "sql:t", "sql:t:7", "sql:t:new");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void statementsOfOneShapeKeepTheirOwnValues(Database database) {
        assertThat(tagsOf(database, "select * from t where id in (1, 2) and a = 5", new Parameters()))
                .contains("sql:t:1", "sql:t:2");
        assertThat(tagsOf(
                        database, "select * from t where id in (3, ?, 5) and a = ?", Session.parameters(List.of(4, 9))))
                .containsExactlyInAnyOrder("sql", "sql:t", "sql:t:3", "sql:t:4", "sql:t:5", "sql:t:new");
        assertThat(tagsOf(
                        database, "select * from t where id = any (?)", Session.parameters(List.of(new long[] {8, 9}))))
                .contains("sql:t:8", "sql:t:9");
        assertThat(Shop.on(database)
                        .plans
                        .of("select a from t where a = 'secret' /* secret */ and id in (1, 2, 3)")
                        .shown())
                .isEqualTo("select a from t where a = ? and id in (?)");
    }

    static Stream<Object[]> settings() {
        return Shop.cases("""
                P | search_path=a , public local    | set local search_path to a, public
                P | role=x                          | set role x
                P | role=null                       | reset role
                P | *=null                          | discard all
                P | app.tenant='7' local            | select set_config('app.tenant', ?, true)
                P | set_config=?                    | select pick('a')
                P | timezone='UTC'                  | set time zone 'UTC'
                * | transaction_isolation=read uncommitted local | set transaction isolation level read uncommitted
                P | transaction_isolation=serializable local | begin isolation level serializable
                M | transaction_isolation=read committed | set session tx_isolation = 'READ-COMMITTED'
                M | database=other                  | use other
                M | @a='7'; timezone='+01:00'       | set @a = ?, @@session.time_zone = '+01:00', wait_timeout = 5
                M | @a=?                            | set @a = (select 1)
                M | @a=?                            | select @a := 1
                H | search_path=archive             | set schema archive
                """);
    }

    @ParameterizedTest
    @MethodSource("settings")
    void tellsTheSettingsThatMayChangeWhatQueriesSee(Database database, String expected, String sql) {
        Plan plan = Shop.on(database).plans.of(sql);

        assertThat(plan.writes()).isFalse();
        assertThat(plan.settings(Session.parameters(List.of("7"))).stream()
                        .map(each -> each.name() + "=" + (each.isKnown() ? each.value() : "?")
                                + (each.local() ? " local" : ""))
                        .distinct()
                        .collect(Collectors.joining("; ")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aTemporaryTableChangesNoTagsAndIsNotCached(Database database) {
        Plans plans = new Plans(Shop.on(database).catalogue, table -> false);
        assertThat(plans.of("insert into ht_pet select id from pet").writesAnything())
                .isTrue();

        assertThat(plans.of("create local temporary table HT_pet (id int not null, primary key (id))")
                        .writes())
                .isFalse();

        Plans later = plans.with(Shop.on(database).catalogue);
        assertThat(plans.of("insert into ht_pet select id from pet").writes()).isFalse();
        assertThat(describe(later.of("delete from visit where id in (select id from ht_pet)")))
                .isEqualTo("writes visit, locks");
        assertThat(describe(later.of("select * from ht_pet"))).isEqualTo("OTHER");
        assertThat(later.of("drop table ht_pet").writes()).isFalse();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aRollbackUndoesAWriteUnlessATableWithoutTransactionsMayBeInIt(Database database) {
        Plans plans = Shop.on(database).plans;

        assertThat(plans.of("update t set a = 1").isTransactional()).isTrue();
        assertThat(plans.of("update old set id = 1").isTransactional()).isEqualTo(database != Database.MARIADB);
        assertThat(plans.of("insert delayed old values (1)").isTransactional()).isEqualTo(database != Database.MARIADB);
    }

    @Test
    void withNoCatalogueOnlyWhatIsKnownToBeHarmlessIs() {
        Plans plans = new Plans(null, table -> false);

        assertThat(List.of(
                        "select version()",
                        "select current_schema",
                        "SELECT pg_try_advisory_xact_lock(1)",
                        "SELECT set_config('search_path', ?, false)",
                        "SELECT GET_LOCK(?, 10)",
                        "call schema()",
                        "select count(*) from databasechangeloglock",
                        "SELECT EXISTS (SELECT 1 FROM pg_catalog.pg_class c WHERE c.relname = ?)"))
                .noneMatch(sql -> plans.of(sql).writes());
        assertThat(List.of(
                        "select 1 exec p",
                        "select f(1)",
                        "select 1 update t set a = 1",
                        "do 1",
                        "insert into t values (1)"))
                .allMatch(sql -> plans.of(sql).writesAnything());
        assertThat(describe(plans.of("select a from t where id = 1"))).isEqualTo("reads anything");
    }

    @Test
    @Timeout(60)
    void aLargeOrDeepStatementIsCoarseAndAQueryAmongThemStillEvictsNothing() {
        Plans plans = Shop.on(databases().get(0)).plans;
        String list = "1,".repeat(1_000_000) + "1)";

        assertThat(describe(plans.of("select * from t where id in (" + list))).isEqualTo("reads anything");
        assertThat(plans.of("delete from t where id in (" + list).writesAnything())
                .isTrue();
        assertThat(describe(plans.of("select " + "coalesce(a, (select ".repeat(5000) + "1 from t")))
                .isEqualTo("reads anything");
        assertThat(describe(plans.of("select " + "case when a then ".repeat(25_000) + "1 from t")))
                .isEqualTo("reads t");
        assertThat(describe(plans.of("select " + "a as x, ".repeat(20_000) + "1 from t where "
                        + "x = 1 and ".repeat(20_000) + "true")))
                .isEqualTo("reads t");
        assertThat(Tags.tagsOf(plans.of("select * from t where id in (" + "?,".repeat(9999) + "?)")
                        .read(Session.parameters(
                                IntStream.range(0, 10_000).boxed().toList()))))
                .containsExactlyElementsOf(Tags.ofTable("t"));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void noTextMakesItFail(Database database) {
        Random random = new Random(1);
        List<String> parts = List.of(
                "select update delete insert with from where set t id = ? ( ) , ' \" ` /* */ -- ; . * in 1 \n \0 \ud800 $$ \\ as into values join on"
                        .split(" "));
        for (int i = 0; i < 20_000; i++) {
            StringBuilder sql = new StringBuilder(parts.get(random.nextInt(5)));
            random.ints(random.nextInt(10), 0, parts.size())
                    .forEach(part -> sql.append(' ').append(parts.get(part)));
            Plan plan = Shop.on(database).plans.of(sql.toString());
            Write write = plan.write();
            write.add(new Parameters());
            write.changes(null);
            Tags.tagsOf(plan.read(new Parameters()));

            assertThat(plan.writes() || sql.toString().matches("(?s)(select|with).*"))
                    .as("%s: %s", sql, plan.shown())
                    .isTrue();
            assertThat(String.valueOf(plan.problem())).as("%s", sql).doesNotContain("Exception");
        }
    }
}
