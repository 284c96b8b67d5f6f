package io.tagcache.benchmarks.sql;

import io.tagcache.benchmarks.Servers;
import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.fork.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A throwaway MariaDB on loopback, which is stopped when the JVM ends. */
final class MariaDb {

    private final int port = Servers.freePort();

    MariaDb() throws Exception {
        Path directory = Files.createTempDirectory("tagcache-mariadb");
        Path log = directory.resolve("log");
        List<String> common = List.of(
                "--no-defaults",
                "--datadir=" + directory.resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-flush-log-at-trx-commit=0");
        Programs.run(command("mariadb-install-db", common, "--auth-root-authentication-method=normal"));
        Process server = new ProcessBuilder(command(
                        "mariadbd",
                        common,
                        "--bind-address=" + Node.HOST,
                        "--port=" + port,
                        "--socket=" + directory.resolve("socket")))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.destroyForcibly().onExit().join();
            FileSystemUtils.deleteRecursively(directory.toFile());
        }));
        Servers.awaitLog("mariadbd", server, log, "ready for connections");
    }

    /** Makes an empty database, whose text ignores case, and returns its URL. */
    String create(String database) {
        new JdbcTemplate(new DriverManagerDataSource(url("mysql")))
                .execute("create database " + database + " character set utf8mb4");
        return url(database);
    }

    private String url(String database) {
        return "jdbc:mariadb://%s:%d/%s?user=root".formatted(Node.HOST, port, database);
    }

    private static List<String> command(String program, List<String> common, String... more) {
        return Stream.of(List.of(program), common, List.of(more))
                .flatMap(List::stream)
                .toList();
    }
}
