package io.tagcache.jdbc.testing;

import static io.tagcache.testing.Waiting.await;

import io.tagcache.testing.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;

/** A real database server on a free loopback port. It ends with this JVM, and its directory goes with it. */
final class DatabaseServer {

    /** Debian keeps these programs off the PATH. PostgreSQL refuses to run as root. */
    private static final String POSTGRESQL = """
            for bin in /usr/lib/postgresql/*/bin; do PATH=$bin:$PATH; done
            if [ "$(id -u)" = 0 ]; then chown nobody .; user="setpriv --reuid=nobody --regid=nogroup --clear-groups"; fi
            $user initdb -D data -U test -A trust -E UTF8 --no-locale --no-sync || exit
            $user postgres -D data -h 127.0.0.1 -p $PORT -k '' -c fsync=off -c jit=off \\
              -c max_prepared_transactions=10 &
            """;

    private static final String MARIADB = """
            PATH=$PATH:/usr/sbin
            options="--no-defaults --datadir=$PWD/data --user=$(id -un) --innodb-log-file-size=8M"
            mariadb-install-db $options --skip-test-db --auth-root-authentication-method=normal || exit
            mariadbd $options --bind-address=127.0.0.1 --port=$PORT --socket=$PWD/socket \\
              --innodb-flush-log-at-trx-commit=0 &
            """;

    /** The script's input ends when this JVM does, even if that is killed. */
    private static final String UNTIL_JVM_ENDS = "read line; kill -QUIT $!; wait; rm -rf \"$PWD\"";

    final int port = RedisServer.freePort();
    private final Process process;

    private DatabaseServer(String script, String url) {
        try {
            Path directory = Files.createTempDirectory("tagcache-database");
            Path log = directory.resolve("log");
            ProcessBuilder builder = new ProcessBuilder("sh", "-c", script + UNTIL_JVM_ENDS)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            builder.environment().put("PORT", String.valueOf(port));
            process = builder.start();
            await().atMost(Duration.ofMinutes(3)).until(() -> {
                if (!process.isAlive()) {
                    throw new IllegalStateException("The database did not start:\n" + Files.readString(log));
                }
                try (var connection = DriverManager.getConnection(url.formatted(port))) {
                    return connection.isValid(0);
                } catch (SQLException notYet) {
                    return false;
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts PostgreSQL, whose user {@code test} needs no password. */
    static DatabaseServer postgresql() {
        return new DatabaseServer(POSTGRESQL, "jdbc:postgresql://127.0.0.1:%d/postgres?user=test");
    }

    /** Starts MariaDB, whose user {@code root} needs no password. */
    static DatabaseServer mariadb() {
        return new DatabaseServer(MARIADB, "jdbc:mariadb://127.0.0.1:%d/?user=root");
    }
}
