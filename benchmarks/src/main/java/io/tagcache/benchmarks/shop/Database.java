package io.tagcache.benchmarks.shop;

import io.tagcache.benchmarks.Servers;
import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.fork.Programs;
import io.tagcache.benchmarks.shop.model.Card;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A throwaway PostgreSQL on loopback, which is stopped when the JVM ends. Each contender gets a copy of the same data. */
final class Database {

    /** Commits do not wait for the disk, whose speed would be measured in place of the caches'. */
    static final String SETTINGS = "-c shared_buffers=512MB -c fsync=off -c synchronous_commit=off";

    private static final String USER = "postgres";

    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path programs =
            Path.of(Programs.run(List.of("pg_config", "--bindir")).strip());
    private final Path directory = Files.createTempDirectory("tagcache-shop");
    private final String data = directory.resolve("data").toString();
    private final int port = Servers.freePort();

    Database(Workload workload) throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
        if (ROOT) {
            Files.setOwner(
                    directory,
                    directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
        }
        run("initdb", "-D", data, "-U", USER, "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8");
        String options = "-h %s -p %d -k '' %s".formatted(Node.HOST, port, SETTINGS);
        run("pg_ctl", "start", "-D", data, "-l", directory.resolve("log").toString(), "-o", options);
        on("postgres").execute("create database original");
        Path script = directory.resolve("shop.sql");
        Files.write(script, new ClassPathResource("shop.sql").getContentAsByteArray());
        run(
                "psql",
                "--no-psqlrc",
                "--dbname=postgresql://%s@%s:%d/original".formatted(USER, Node.HOST, port),
                "--set=ON_ERROR_STOP=1",
                "--set=products=" + workload.products(),
                "--set=categories=" + workload.categories(),
                "--set=per_category=" + Workload.PER_CATEGORY,
                "--file=" + script);
    }

    String version() {
        return String.valueOf(on("postgres").queryForObject("show server_version", String.class))
                .split(" ", -1)[0];
    }

    String url() {
        return url("shop");
    }

    /** Puts the original data behind {@link #url()}, and returns the file of a new history that starts with it. */
    Path reset(Workload workload) throws IOException {
        on("postgres").execute("drop database if exists shop with (force)");
        on("postgres").execute("create database shop template original strategy file_copy");
        Path file = directory.resolve("history");
        Files.deleteIfExists(file);
        History history = new History(file, workload);
        RowCallbackHandler record = row -> history.start(
                new Card(row.getLong(1), row.getString(2), row.getInt(3), row.getBoolean(4)), row.getInt(5));
        on("shop").query("select id, name, price, stock > 0, category_id from product order by id", record);
        return file;
    }

    private String url(String database) {
        return "jdbc:postgresql://%s:%d/%s?user=%s".formatted(Node.HOST, port, database, USER);
    }

    private JdbcTemplate on(String database) {
        return new JdbcTemplate(new DriverManagerDataSource(url(database)));
    }

    private void run(String program, String... arguments) {
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", USER, "--") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        Programs.run(command);
    }

    private void stop() {
        if (Files.exists(Path.of(data, "postmaster.pid"))) {
            run("pg_ctl", "stop", "-D", data, "-m", "immediate");
        }
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
