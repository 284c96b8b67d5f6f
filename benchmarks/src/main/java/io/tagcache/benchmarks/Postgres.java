package io.tagcache.benchmarks;

import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.fork.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A throwaway PostgreSQL on loopback, which is stopped when the JVM ends. */
public final class Postgres {

    /** Commits do not wait for the disk, whose speed would be measured in place of the caches'. */
    private static final String SETTINGS = "-c shared_buffers=512MB -c fsync=off -c synchronous_commit=off";

    private static final String USER = "postgres";

    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path programs =
            Path.of(Programs.run(List.of("pg_config", "--bindir")).strip());
    private final Path directory = Files.createTempDirectory("tagcache-postgres");
    private final String data = directory.resolve("data").toString();
    private final int port = Servers.freePort();

    public Postgres() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
        if (ROOT) {
            Files.setOwner(
                    directory,
                    directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
        }
        run("initdb", "-D", data, "-U", USER, "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8");
        String options = "-h %s -p %d -k '' %s".formatted(Node.HOST, port, SETTINGS);
        run("pg_ctl", "start", "-D", data, "-l", directory.resolve("log").toString(), "-o", options);
    }

    /** Returns a line for a report's list of versions. */
    public String describe() {
        String version = String.valueOf(on("postgres").queryForObject("show server_version", String.class));
        return "- PostgreSQL %s on the same cores, with `%s`\n".formatted(version.split(" ", -1)[0], SETTINGS);
    }

    /** Returns a directory that is deleted with the server. */
    public Path directory() {
        return directory;
    }

    /** Makes an empty database, in place of any of that name, and returns its URL. */
    public String create(String database) {
        copy("template0", database);
        return url(database);
    }

    /** Makes a new database, in place of any of that name, by a {@code psql} script on the class path. */
    public void create(String database, String script, Map<String, ?> variables) throws IOException {
        create(database);
        Path file = Files.write(directory.resolve(script), new ClassPathResource(script).getContentAsByteArray());
        List<String> arguments = new ArrayList<>(List.of(
                "--no-psqlrc",
                "--dbname=postgresql://%s@%s:%d/%s".formatted(USER, Node.HOST, port, database),
                "--set=ON_ERROR_STOP=1",
                "--file=" + file));
        variables.forEach((name, value) -> arguments.add("--set=" + name + "=" + value));
        run("psql", arguments.toArray(String[]::new));
    }

    /** Makes a new database, in place of any of that name, as a copy of another. */
    public void copy(String original, String database) {
        on("postgres").execute("drop database if exists %s with (force)".formatted(database));
        on("postgres").execute("create database %s template %s strategy file_copy".formatted(database, original));
    }

    public String url(String database) {
        return "jdbc:postgresql://%s:%d/%s?user=%s".formatted(Node.HOST, port, database, USER);
    }

    /** Returns a template that opens a connection for each statement. */
    public JdbcTemplate on(String database) {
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
