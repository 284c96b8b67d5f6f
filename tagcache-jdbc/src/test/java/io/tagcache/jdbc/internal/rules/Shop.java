package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.testing.Database;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A small schema on each database, shared by the tests of the rules. */
final class Shop {

    private static final Map<Database, Session> SESSIONS = new ConcurrentHashMap<>();

    private static final String TABLES = """
            create table owner (id $key, name varchar(20), slug varchar(20) not null unique, visits int default 0, born timestamp null);
            create table pet (id $key, owner_id int references owner (id), name varchar(20), kind varchar(9) default 'cat', weight int);
            create table visit (id $key, pet_id int not null, cost int, foreign key (pet_id) references pet (id) on delete cascade);
            create table line (a int, b int, n int, primary key (a, b));
            create table country (code varchar(2) primary key, name varchar(20));
            create table t (id int primary key, a int, b int);
            create table u (id int primary key, a int, b int);
            create table ignored (id int primary key);
            create view pets as select p.id, p.name, p.owner_id, o.name as owner from pet p join owner o on o.id = p.owner_id;
            create view recent as select id from owner where born < now()""";

    private static final String ROWS = """
            delete from visit; delete from pet; delete from owner; delete from line; delete from country;
            insert into owner (id, name, slug, born) values (1, 'Ann', 'ann', '2020-01-01 10:00:00'), (2, 'Bob', 'bob', null);
            insert into pet values (1, 1, 'Rex', 'dog', 5), (2, 1, 'Tom', 'cat', 3), (3, 2, 'Max', 'dog', 9);
            insert into visit values (1, 1, 10), (2, 3, 20);
            insert into line values (1, 1, 0), (1, 2, 0);
            insert into country values ('de', 'Germany'), ('fr', 'France')""";

    private static final List<String> POSTGRESQL = List.of(
            "create extension unaccent",
            "create extension dblink",
            "create table note (id int primary key, body text, updated_at timestamp)",
            "create table audit (what text)",
            "create function touch() returns trigger language plpgsql as $$ begin new.updated_at = now(); return new; end $$",
            "create trigger touch before update on note for each row execute function touch()",
            "create function log() returns trigger language plpgsql as $$ begin insert into audit (what) values (tg_op); return null; end $$",
            "create trigger log after delete on note for each row execute function log()",
            "create function pet_count(o int) returns bigint language sql as 'select count(*) from pet where owner_id = o'",
            "create function atomic_count() returns bigint language sql begin atomic select count(*) from visit; end",
            "create function bump() returns int language sql as 'update u set a = a + 1 returning a'",
            "create function dynamic() returns void language plpgsql as $$ begin execute 'delete from t'; end $$",
            "create function pick(t text) returns text language sql as $$ select set_config('app.tenant', t, false) $$",
            "create function lately() returns timestamptz language sql stable as 'select now()'",
            "create materialized view totals as select count(*) from pet",
            "create table event (id int, kind int, primary key (id, kind)) partition by list (kind)",
            "create table event_1 partition of event for values in (1)",
            "create table secret (id int primary key, tenant text)",
            "alter table secret enable row level security",
            "create policy own on secret using (tenant in (select slug from owner))",
            "create table \"lib.note\" (id int primary key)");

    private static final List<String> MARIADB = List.of(
            "create table note (id int primary key, body text, updated_at timestamp null)",
            "create table audit (what text)",
            "create trigger touch before update on note for each row set new.updated_at = now()",
            "create trigger log after delete on note for each row begin insert into audit (what) values ('x'); end",
            "create function pet_count(o int) returns bigint return (select count(*) from pet where owner_id = o)",
            "create function bump() returns int reads sql data begin update u set a = a + 1; return 1; end",
            "create table old (id int primary key) engine MyISAM");

    private Shop() {}

    static Session on(Database database) {
        return SESSIONS.computeIfAbsent(database, Shop::create);
    }

    /** Lets go of the databases, which the next test class may replace. */
    static void close() throws SQLException {
        for (Session session : SESSIONS.values()) {
            session.close();
        }
        SESSIONS.clear();
    }

    private static Session create(Database database) {
        try {
            Session session = new Session(database.fresh());
            String key = database == Database.MARIADB
                    ? "int auto_increment primary key"
                    : "int generated by default as identity (start with 100) primary key";
            session.define(List.of(TABLES.replace("$key", key).split(";")));
            session.define(
                    database == Database.POSTGRESQL ? POSTGRESQL : database == Database.MARIADB ? MARIADB : List.of());
            return session;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the session, with the first rows in its tables. */
    static Session filled(Database database) throws SQLException {
        Session session = on(database);
        try (Statement statement = session.connection.createStatement()) {
            for (String sql : ROWS.split(";", -1)) {
                statement.execute(sql);
            }
        }
        return session;
    }

    /**
     * Returns a case for each line of a table and each chosen database that it is for. Its cells have {@code " | "} between
     * them, and the first has the initials of its databases, or a star.
     */
    static Stream<Object[]> cases(String table) {
        return table.lines()
                .map(line -> line.split(" +\\| +"))
                .flatMap(cells -> Database.chosen().stream()
                        .filter(database -> cells[0].equals("*")
                                || cells[0].contains(database.name().substring(0, 1)))
                        .map(database -> Stream.concat(
                                        Stream.of(database), Stream.of(cells).skip(1))
                                .toArray()));
    }
}
