package io.tagcache.jdbc.testing;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The databases that the tests can run on. The property {@code tagcache.test.databases} says which they do. */
public enum Database {
    H2,
    POSTGRESQL,
    MARIADB;

    private static final Map<Database, DatabaseServer> SERVERS = new ConcurrentHashMap<>();

    public static List<Database> chosen() {
        return Stream.of(System.getProperty("tagcache.test.databases", "h2").split(","))
                .map(name -> valueOf(name.strip().toUpperCase(Locale.ROOT)))
                .toList();
    }

    /** Returns PostgreSQL if it is chosen, and otherwise nothing. */
    public static List<Database> postgresql() {
        return chosen().stream().filter(POSTGRESQL::equals).toList();
    }

    /** Returns MariaDB if it is chosen, and otherwise nothing. */
    public static List<Database> mariadb() {
        return chosen().stream().filter(MARIADB::equals).toList();
    }

    /**
     * Returns the URL of a new database, which has an empty schema named {@code archive} and the table of {@link
     * TwoNodes#settle}. It may empty the last one.
     */
    public String fresh() {
        String name = "test_" + UUID.randomUUID().toString().substring(0, 8);
        String url = switch (this) {
            case H2 -> "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;USER=sa";
            case POSTGRESQL -> {
                DatabaseServer server = SERVERS.computeIfAbsent(this, key -> DatabaseServer.postgresql());
                String at = "jdbc:postgresql://127.0.0.1:" + server.port + "/%s?user=test";
                direct(at.formatted("postgres")).execute("create database " + name);
                yield at.formatted(name);
            }
            case MARIADB -> {
                DatabaseServer server = SERVERS.computeIfAbsent(this, key -> DatabaseServer.mariadb());
                String at = "jdbc:mariadb://127.0.0.1:" + server.port + "/%s?user=root&allowMultiQueries=true";
                // One server's databases are as one database's schemas, so an earlier test's would count.
                direct(at.formatted(""))
                        .execute("set foreign_key_checks = 0, lock_wait_timeout = 20; drop database if exists archive;"
                                + " drop database if exists shop; create database shop");
                yield at.formatted("shop");
            }
        };
        direct(url)
                .batchUpdate(
                        "create schema archive",
                        "create table probe (id int primary key, n int)",
                        "insert into probe values (1, 0), (2, 0)");
        return url;
    }

    /** Returns a way to the database that no node sees. */
    public static JdbcTemplate direct(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }

    /** Returns the same URL for another user of a server, who needs no password. */
    public static String as(String user, String url) {
        return url.replaceFirst("user=\\w+", "user=" + user);
    }

    /** Returns the text that is for this database. */
    public String pick(String h2, String postgresql, String mariadb) {
        return this == H2 ? h2 : this == POSTGRESQL ? postgresql : mariadb;
    }

    /** Rewrites the double quotes of standard SQL where this database has others. */
    public String quoted(String sql) {
        return this == MARIADB ? sql.replace('"', '`') : sql;
    }
}
