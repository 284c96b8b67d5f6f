package io.tagcache.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tagcache.CacheTags;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Flux;

/** Crowds, tags and streams that fit a 256 MB heap without the cache fit with it. */
@Timeout(180)
class SmallHeapTest {

    private static final int CALLERS = 200;

    static class Service {

        private final AtomicInteger writes = new AtomicInteger();

        @CacheTagged("pair:#{#rows}:#{#columns}")
        int table(List<Integer> rows, List<Integer> columns) {
            return rows.size() * columns.size();
        }

        @EvictTags("pair:#{#rows}:#{#columns}")
        int write(List<Integer> rows, List<Integer> columns) {
            return writes.incrementAndGet();
        }

        @CacheTagged
        int addsTags(int count) {
            for (int i = 0; i < count; i++) {
                CacheTags.add("row:" + i);
            }
            return count;
        }

        @CacheEvict("streams")
        Flux<byte[]> evicting(int megabytes) {
            return Flux.range(0, megabytes).map(number -> new byte[1 << 20]);
        }

        @Cacheable(cacheNames = "streams", condition = "false")
        Flux<byte[]> bypassing(int megabytes) {
            return evicting(megabytes);
        }

        @Cacheable(cacheNames = "single", key = "#key")
        String unsynchronized(String key) {
            return "not cached";
        }
    }

    static class Commands implements NodeProcess.Commands {

        private final Node node;
        private final Service service;

        Commands(ConfigurableApplicationContext context, Service service) {
            this.node = Node.of(context);
            this.service = service;
        }

        @Override
        public String run(String command) {
            List<Integer> many = IntStream.range(0, 3000).boxed().toList();
            return String.valueOf(
                    switch (command) {
                        case "table" -> service.table(many, many);
                        case "write" ->
                            catchThrowable(() -> service.write(many, many)).getMessage()
                                    + service.write(List.of(), List.of());
                        case "add" -> service.addsTags(6_000_000);
                        case "stream" ->
                            service.evicting(400).count().block()
                                    + service.bypassing(400).count().block();
                        case "store" ->
                            Form.SINGLE.call(node, "stored", Commands::large).length();
                        case "read" ->
                            copiesAmong(Background.together(CALLERS, number -> service.unsynchronized("stored")));
                        default -> copiesAfterOneLoad(Form.valueOf(command));
                    });
        }

        private int copiesAfterOneLoad(Form form) {
            Gate gate = new Gate();
            Background.call(() -> form.call(node, "cold", () -> gate.passWith(large())));
            gate.awaitReached();
            List<Background<String>> waiters = form.waiters(node, CALLERS, "cold", Commands::large);
            gate.open();
            return copiesAmong(waiters.stream().map(Background::join).toList());
        }

        private static String large() {
            return "x".repeat(2 << 20);
        }

        private static int copiesAmong(List<String> values) {
            assertThat(values).allMatch(value -> value.length() == 2 << 20);
            Set<String> copies = Collections.newSetFromMap(new IdentityHashMap<>());
            copies.addAll(values);
            return copies.size();
        }
    }

    private static Node.Builder application(Node.Builder store) {
        return store.properties("tagcache.lock.wait=10m").beans(Work.class, Service.class, Commands.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCrowdOfCallersSharesOneCopyOfAnImmutableValue(boolean near) {
        Node.Builder application =
                application(Node.on(RedisServer.shared()).patient()).properties("tagcache.near.enabled=" + near);
        try (NodeProcess node = application.fork()) {
            for (Form form : List.of(Form.SINGLE, Form.BATCH, Form.FUTURE, Form.MONO)) {
                assertThat(node.call(form.name())).as("copies for %s", form).isEqualTo("1");
            }
        }
    }

    @Test
    void aCrowdThatReadsAValueFromRedisDoesNotFetchACopyEach() {
        try (TcpProxy network = TcpProxy.to(RedisServer.shared())) {
            Node.Builder application = application(Node.on(network).patient());
            try (Node writer = application.start();
                    NodeProcess reader = application.fork()) {
                writer.bean(Commands.class).run("store");
                writer.awaitFills();
                network.delay(Duration.ofMillis(5));

                assertThat(Integer.parseInt(reader.call("read"))).isLessThan(20);
            }
        }
    }

    @Test
    void tagsPastTheLimitAreNotBuiltAndStreamsAreNotKept() {
        try (NodeProcess node = application(Node.local()).fork()) {
            assertThat(node.call("table")).isEqualTo("9000000");
            assertThat(node.call("write"))
                    .contains("has not run", "too many tags")
                    .endsWith("1");
            assertThat(node.call("add")).isEqualTo("6000000");
            assertThat(node.call("stream")).isEqualTo("800");
        }
    }
}
