package io.tagcache.jdbc.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.jdbc.testing.Database;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;

/** Writes through the database's own client, which no node sees. */
final class Outside {

    private Outside() {}

    /** Returns the chosen databases that can have a journal. */
    static List<Database> databases() {
        return Database.chosen().stream().filter(each -> each != Database.H2).toList();
    }

    /** Returns the command that runs a script from its input, as the URL's user. */
    static List<String> client(String url) {
        URI address = URI.create(url.substring("jdbc:".length()));
        String user = url.replaceFirst(".*user=(\\w+).*", "$1");
        String port = String.valueOf(address.getPort());
        String name = address.getPath().substring(1);
        return address.getScheme().equals("postgresql")
                ? List.of("psql", "-XqAt", "-h", address.getHost(), "-p", port, "-U", user, name)
                : List.of(
                        "mariadb",
                        "--no-defaults",
                        "--default-character-set=utf8mb4",
                        "--local-infile",
                        "-Nn",
                        "-h",
                        address.getHost(),
                        "-P",
                        port,
                        "-u",
                        user,
                        name);
    }

    /** Runs a script, and returns what it printed. It fails at the first error. */
    static String run(String url, String script) {
        try {
            Process client =
                    new ProcessBuilder(client(url)).redirectErrorStream(true).start();
            try (OutputStream input = client.getOutputStream()) {
                input.write(
                        ((url.contains(":postgresql:") ? "\\set ON_ERROR_STOP on\n" : "") + script).getBytes(UTF_8));
            }
            String output = new String(client.getInputStream().readAllBytes(), UTF_8);
            if (client.onExit().join().exitValue() != 0) {
                throw new AssertionError("The client failed: " + output);
            }
            return output.strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
