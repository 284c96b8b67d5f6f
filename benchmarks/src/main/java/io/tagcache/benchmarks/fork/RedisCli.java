package io.tagcache.benchmarks.fork;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.benchmarks.app.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Asks the servers through {@code redis-cli}, since a client in this JVM would change how a contender is compiled. */
public record RedisCli(List<Integer> ports) {

    /** Reads ports that are separated by commas. */
    static RedisCli of(String ports) {
        return new RedisCli(
                List.of(ports.split(",", -1)).stream().map(Integer::valueOf).toList());
    }

    /** Runs a command on each server, and returns the replies. */
    public List<String> run(String... command) {
        return ports.stream().map(port -> run(port, command)).toList();
    }

    /** Returns the values that {@code INFO} gives for fields that match a pattern, on all servers. */
    public List<String> info(String field) {
        return run("INFO").stream()
                .flatMap(String::lines)
                .filter(line -> line.matches(field + ":.*"))
                .map(line -> line.substring(line.indexOf(':') + 1))
                .toList();
    }

    double sum(String field) {
        return info(field).stream().mapToDouble(Double::parseDouble).sum();
    }

    private static String run(int port, String... arguments) {
        List<String> command = new ArrayList<>(List.of("redis-cli", "-e", "-h", Node.HOST, "-p", "" + port));
        command.addAll(List.of(arguments));
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String reply = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed: " + reply);
            }
            return reply;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
