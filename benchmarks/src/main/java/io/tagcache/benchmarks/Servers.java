package io.tagcache.benchmarks;

import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.app.Scenario.Store;
import io.tagcache.benchmarks.fork.RedisCli;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.util.FileSystemUtils;

/** Throwaway Redis servers on loopback. Each is started when a row first needs it, and stopped when the JVM ends. */
public final class Servers {

    private static final int BUS_PORT_OFFSET = 10_000;

    private final Map<Store, List<Integer>> ports = new EnumMap<>(Store.class);
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Path directory = Files.createTempDirectory("tagcache-bench");

    public Servers() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    }

    public List<Integer> ports(Store store) throws Exception {
        if (!ports.containsKey(store)) {
            ports.put(
                    store,
                    switch (store) {
                        case REDIS -> List.of(start("no"));
                        case LOCAL -> ports(Store.REDIS);
                        case DELAYED ->
                            List.of(DelayProxy.start(ports(Store.REDIS).get(0)));
                        case CLUSTER -> startCluster();
                    });
        }
        return ports.getOrDefault(store, List.of());
    }

    private List<Integer> startCluster() throws Exception {
        List<Integer> masters = List.of(start("yes"), start("yes"), start("yes"));
        List<String> create = new ArrayList<>(List.of("--cluster-yes", "--cluster", "create"));
        masters.forEach(port -> create.add(Node.HOST + ":" + port));
        new RedisCli(masters.subList(0, 1)).run(create.toArray(String[]::new));
        RedisCli cluster = new RedisCli(masters);
        await("the Cluster", () -> cluster.run("CLUSTER", "INFO").stream().allMatch(info -> info.contains("state:ok")));
        return masters;
    }

    private int start(String clustered) throws Exception {
        int port = freePort();
        Path home = Files.createDirectory(directory.resolve("" + port));
        Path log = home.resolve("log");
        List<String> command = new ArrayList<>(List.of("redis-server", "--bind", Node.HOST, "--port", "" + port));
        command.addAll(List.of("--save", "", "--cluster-enabled", clustered));
        Process process = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        processes.add(process);
        // The log, not a PING, says that the port is this server's: what answers there will be flushed.
        awaitLog("redis-server", process, log, "Ready to accept connections");
        return port;
    }

    /** Waits until a server's log says that it is ready, or throws if it ends first. */
    public static void awaitLog(String name, Process server, Path log, String ready) throws Exception {
        await(name, () -> {
            if (!server.isAlive()) {
                throw new IllegalStateException(name + " did not start:\n" + Files.readString(log));
            }
            return Files.readString(log).contains(ready);
        });
    }

    public static int freePort() throws IOException {
        while (true) {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (socket.getLocalPort() + BUS_PORT_OFFSET <= 0xffff) {
                    return socket.getLocalPort();
                }
            }
        }
    }

    private static void await(String what, Callable<Boolean> ready) throws Exception {
        for (int tries = 0; !ready.call(); tries++) {
            if (tries == 600) {
                throw new IllegalStateException("Gave up waiting for " + what);
            }
            Thread.sleep(50);
        }
    }

    private void stop() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
