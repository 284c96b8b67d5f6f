package io.tagcache.jdbc.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.internal.sql.ParsedSql.Control;
import io.tagcache.jdbc.internal.sql.ParsedSql.Kind;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlParserTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            /* a comment */ select * from t for update              | QUERY         | NONE
            select * from t for no key update                       | QUERY         | NONE
            select * from t where a like ? escape '\\' and id = ?   | QUERY         | NONE
            (select a from t) union (select a from u)               | QUERY         | NONE
            select * from t where a = any(table u)                  | UNKNOWN_QUERY | NONE
            select * from t /* a /* nested */ comment */            | UNKNOWN_QUERY | NONE
            select * from t where a = 'it\\'s'                      | UNKNOWN_QUERY | NONE
            select * into u from t                                  | UNKNOWN_WRITE | NONE
            with d as (delete from t returning *) select * from d   | OTHER_WRITE   | NONE
            insert into t values ('please update or delete')        | INSERT        | NONE
            insert into t values (1) on duplicate key update a = 1  | OTHER_WRITE   | NONE
            update t, u set u.a = 1 where t.id = 1                  | OTHER_WRITE   | NONE
            update t set a = 1;                                     | UPDATE        | NONE
            select 1; delete from t                                 | UNKNOWN_WRITE | MAY_COMMIT
            {call p(?)}                                             | UNKNOWN_WRITE | MAY_COMMIT
            explain analyze delete from t                           | UNKNOWN_WRITE | MAY_COMMIT
            /*!40000 alter table t disable keys */                  | SCHEMA_CHANGE | MAY_COMMIT
            set local statement_timeout = 5                         | QUERY         | NONE
            rollback to savepoint a                                 | QUERY         | NONE
            lock tables t write                                     | QUERY         | MAY_COMMIT
            set autocommit = 0                                      | QUERY         | MAY_BEGIN
            commit and chain                                        | QUERY         | MAY_BEGIN
            COMMIT WORK;                                            | QUERY         | ENDS
            """)
    void knowsWhatAStatementMayDo(String sql, Kind kind, Control control) {
        assertThat(SqlParser.parse(sql))
                .extracting(ParsedSql::kind, ParsedSql::control)
                .containsExactly(kind, control);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select (select 1 from u) from t",
                "select f(a, (select 1 from u)) from t",
                "select a from t order by (select 1 from u)",
                "select a from t limit (select 1 from u)",
                "select a from t group by (select 1 from u)",
                "select sum(a) filter (where a in (select 1 from u)) from t",
                "select sum(a) over (partition by (select 1 from u)) from t",
                "select array(select 1 from u) from t",
                "select a from t, lateral (select 1 from u) x",
                "select a from t where a > all (select 1 from u)",
                "select a from t, unnest((select b from u)) x",
                "select case when exists (select 1 from u) then 1 end from t",
                "select a from (t join u on 1 = 1)",
                "select json_object('a': (select 1 from u)) from t"
            })
    void findsATableInAnyClause(String sql) {
        ParsedSql parsed = SqlParser.parse(sql);

        assertThat(parsed.kind() == Kind.UNKNOWN_QUERY || parsed.tables().containsAll(List.of("t", "u")))
                .as("%s", parsed)
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select * from t where id = 1 and a in (2) or b",
                "select * from t where (id = 1 and a || b)",
                "select * from t where id = 1 and a xor b",
                "select * from t where not (id = 1)",
                "select * from t where id = 1 is not true",
                "select * from t where id = 1 = false",
                "select * from t where id = 1 + 1",
                "select * from t where id = ?::text::int + 1",
                "select * from t where id in (1, a)",
                "select * from t where a between 0 and id = 1",
                "select * from t a join t b on true where a.id = 1",
                "select * from t full join u using (id) where id = 1",
                "select * from t where id = 1 union select * from t",
                "select * from t x (a, id) where id = 1",
                "select * from t where a ?? 'k' and id = ?"
            })
    void takesNoKeyFromAConditionThatOtherRowsCanMeet(String sql) {
        assertThat(SqlParser.parse(sql).conditions()).isEmpty();
    }

    @Test
    void aLargeStatementIsNotParsedAndAQueryAmongThemStillEvictsNothing() {
        String list = "1,".repeat(1_000_000) + "1)";

        assertThat(SqlParser.parse("select * from t where id in (" + list))
                .extracting(ParsedSql::kind, ParsedSql::problem)
                .containsExactly(Kind.UNKNOWN_QUERY, "it has more than 50000 characters");
        assertThat(SqlParser.parse("delete from t where id in (" + list).kind()).isEqualTo(Kind.UNKNOWN_WRITE);
    }

    /** Without a limit, the parser would backtrack through these for hours. */
    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aStatementThatIsSlowToParseIsGivenUp() {
        for (String level : List.of("case when (a = ", "coalesce(a, (select ", "if(a = 1, 2, ")) {
            assertThat(SqlParser.parse("select " + level.repeat(15) + "1 from from")
                            .kind())
                    .isEqualTo(Kind.UNKNOWN_QUERY);
        }
        assertThat(SqlParser.parse("select " + "case when a then ".repeat(2500) + "from")
                        .kind())
                .isEqualTo(Kind.UNKNOWN_QUERY);
    }

    @Test
    void noTextMakesItFail() {
        Random random = new Random(1);
        List<String> parts = List.of(
                "select update delete insert with from where set t id = ? ( ) , ' \" ` /* */ -- ; . * in 1 \n \0 \ud800 $$ \\ as"
                        .split(" "));
        for (int i = 0; i < 500; i++) {
            StringBuilder sql = new StringBuilder(parts.get(random.nextInt(5)));
            random.ints(random.nextInt(10), 0, parts.size())
                    .forEach(part -> sql.append(' ').append(parts.get(part)));
            ParsedSql parsed = SqlParser.parse(sql.toString());
            assertThat(parsed.kind().writes() || sql.toString().matches("(?s)(select|with).*"))
                    .as("%s", sql)
                    .isTrue();
        }
    }
}
