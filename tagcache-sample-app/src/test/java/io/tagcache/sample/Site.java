package io.tagcache.sample;

import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** The sample on a free port and a Redis of its own, and a client that returns error responses like any other. */
final class Site implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofMinutes(1);

    final Process redis;
    final int port;
    final RestClient http;

    private final ConfigurableApplicationContext context;

    Site(Path directory) throws IOException {
        int redisPort = freePort();
        Path log = directory.resolve("redis.log");
        redis = new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + redisPort, "--save", "")
                .directory(directory.toFile())
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(redis::destroyForcibly));
        await().atMost(PATIENCE).until(() -> Files.readString(log).contains("Ready to accept"));
        context = SpringApplication.run(
                NewsApplication.class,
                "--server.port=0",
                "--spring.data.redis.url=redis://127.0.0.1:" + redisPort,
                "--tagcache.redis.timeout=10s",
                "--tagcache.lock.wait=1m",
                "--logging.level.root=warn");
        port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
        http = RestClient.builder()
                .requestFactory(new JdkClientHttpRequestFactory())
                .baseUrl("http://127.0.0.1:" + port)
                .defaultStatusHandler(status -> true, (request, response) -> {})
                .build();
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    ResponseEntity<String> get(String uri, Object... variables) {
        return http.get().uri(uri, variables).retrieve().toEntity(String.class);
    }

    Object json(String uri, String path, Object... variables) {
        return JsonPath.read(get(uri, variables).getBody(), path);
    }

    ResponseEntity<String> put(String uri, String text) {
        return http.put()
                .uri(uri)
                .contentType(MediaType.APPLICATION_JSON)
                .body(Map.of("text", text))
                .retrieve()
                .toEntity(String.class);
    }

    /** Loads the page, and returns the blocks that missed. */
    List<String> misses() {
        ResponseEntity<String> page = get("/");
        if (page.getStatusCode().isError()) {
            throw new AssertionError(page);
        }
        return Pattern.compile("<section id=\"([a-z0-9-]+)\" class=\"miss")
                .matcher(page.getBody())
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Override
    public void close() {
        context.close();
        redis.destroyForcibly().onExit().join();
    }
}
