package io.tagcache.jdbc.testing;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.h2.api.Trigger;
import org.springframework.jdbc.core.JdbcTemplate;

/** A schema with one of everything through which a write can reach a query. */
public final class Shop {

    private static final String TABLES = """
            create table owner (id int primary key, name varchar(40), email varchar(40) unique)
            create table pet (id SERIAL primary key, name varchar(40), owner_id int, foreign key (owner_id) references owner (id) on delete cascade on update cascade)
            create table visit (id int primary key, pet_id int, foreign key (pet_id) references pet (id) on delete set null)
            create table tree (id int primary key, name varchar(40), parent int, foreign key (parent) references tree (id) on delete cascade)
            create table "Order" ("Id" bigint primary key, name varchar(40))
            create table link (a int, b int, name varchar(40), primary key (b, a))
            create table token (id uuid primary key, name varchar(40))
            create table code (id varchar(10) primary key, name varchar(40))
            create table audited (id int primary key, name varchar(40))
            create table tally (id int primary key, n int)
            create table archive.owner (id int primary key, name varchar(40))
            create table archive.visit (id int, pet_id int primary key)
            create view owner_pets as select o.id, o.name, p.name as pet from owner o join pet p on p.owner_id = o.id
            insert into tally values (1, 0), (2, 0)
            """;

    private Shop() {}

    /** Makes the schema in an empty database, and returns its URL. */
    public static String create(Database database) {
        String url = database.fresh();
        JdbcTemplate jdbc = Database.direct(url);
        String serial = database.pick("int auto_increment", "serial", "int auto_increment");
        database.quoted(TABLES).replace("SERIAL", serial).lines().forEach(jdbc::execute);
        routines(database).forEach(jdbc::execute);
        jdbc.execute(addTrigger(database, "audited"));
        return url;
    }

    /** Returns every row of every table, each table's in sorted order. */
    public static List<String> contents(Database database, String url) {
        Queries direct = new Queries(Database.direct(url));
        return database.quoted(TABLES)
                .lines()
                .filter(line -> line.startsWith("create table "))
                .map(line -> line.split(" ", -1)[2])
                .map(table -> table + ": " + direct.uncached("select * from " + table))
                .toList();
    }

    private static List<String> routines(Database database) {
        String count = "update tally set n = n + 1 where id = ";
        return switch (database) {
            case H2 ->
                List.of(
                        "create alias owner_name deterministic for '" + Shop.class.getName() + ".ownerName'",
                        "create alias bump for '" + Shop.class.getName() + ".bump'",
                        "create alias bump_all for '" + Shop.class.getName() + ".bump'");
            case POSTGRESQL ->
                List.of(
                        "create function owner_name(int) returns text stable language sql as"
                                + " 'select name from owner where id = $1'",
                        "create function bump() returns int language sql as '" + count + "2 returning 1'",
                        "create procedure bump_all() language sql as '" + count + "2'",
                        "create function counted() returns trigger language plpgsql as 'begin " + count
                                + "1; return new; end'");
            case MARIADB ->
                List.of(
                        "create function owner_name(k int) returns text reads sql data"
                                + " return (select name from owner where id = k)",
                        "create function bump() returns int begin " + count + "2; return 1; end",
                        "create procedure bump_all() " + count + "2");
        };
    }

    /** Returns DDL after which each update of the table raises row 1 of {@code tally}. */
    public static String addTrigger(Database database, String table) {
        return "create trigger count_" + table + " after update on " + table + " for each row "
                + database.pick(
                        "call '" + Counting.class.getName() + "'",
                        "execute function counted()",
                        "update tally set n = n + 1 where id = 1");
    }

    public static String dropTrigger(Database database, String table) {
        return "drop trigger count_" + table + database.pick("", " on " + table, "");
    }

    public static String ownerName(Connection connection, int id) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("select name from owner where id = " + id);
                ResultSet row = query.executeQuery()) {
            return row.next() ? row.getString(1) : null;
        }
    }

    public static int bump(Connection connection) throws SQLException {
        return raise(connection, 2);
    }

    private static int raise(Connection connection, int id) throws SQLException {
        try (PreparedStatement update = connection.prepareStatement("update tally set n = n + 1 where id = " + id)) {
            return update.executeUpdate();
        }
    }

    /** H2's triggers are classes. */
    public static final class Counting implements Trigger {

        @Override
        public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
            raise(connection, 1);
        }
    }
}
