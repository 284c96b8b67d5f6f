package io.tagcache.benchmarks.fork;

import io.tagcache.benchmarks.app.Node;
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
        return Programs.run(command);
    }
}
