package io.tagcache.promise;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.ValueCodec;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.redis.RedisStore;
import io.tagcache.testing.Heap;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.serializer.RedisSerializer;

/** What fits a heap of 256 MB without the cache fits with it. */
@Tag("slow")
class HeapTest {

    private static final int MB = 1 << 20;
    private static final int MILLION = 1_000_000;
    private static final int NEAR_MB = 16;

    private static final String CACHED = "loads=1";
    private static final String UNCACHED = "loads=2";

    static final class Point {
        int x;
        int y;

        Point(int x) {
            this.x = x;
        }
    }

    record Row(int id) {}

    static Object make(String name) {
        return switch (name) {
            case "beans" -> list(MILLION, Point::new);
            case "records" -> list(MILLION, Row::new);
            case "tooManyBeans" -> list(4 * MILLION, Point::new);
            case "largestBytes" -> new byte[31 * MB];
            case "bytes" -> new byte[100 * MB];
            case "longs" -> List.of(new long[100 * MB / 8]);
            case "string" -> "x".repeat(100 * MB);
            case "cjk" -> "\u65e5".repeat(30 * MILLION);
            case "builder" -> builder(150 * MB);
            case "array" -> new Object[35 * MILLION];
            case "list" -> list(35 * MILLION, i -> null);
            case "view" -> Collections.nCopies(1000 * MILLION, "x");
            case "map" -> map(2_500_000);
            case "keySet" -> map(2_500_000).keySet();
            case "controls" -> "\n".repeat(3_900_000) + "\u65e5";
            case "braces" -> "{".repeat(3_900_000) + "\u65e5";
            default -> throw new IllegalArgumentException(name);
        };
    }

    private static List<Object> list(int size, IntFunction<Object> element) {
        List<Object> list = new ArrayList<>(size);
        IntStream.range(0, size).forEach(i -> list.add(element.apply(i)));
        return list;
    }

    private static StringBuilder builder(int length) {
        StringBuilder builder = new StringBuilder(length);
        builder.setLength(length);
        return builder;
    }

    private static Map<Integer, Boolean> map(int size) {
        Map<Integer, Boolean> map = new HashMap<>();
        IntStream.range(0, size).forEach(i -> map.put(i, true));
        return map;
    }

    static class Source {
        private final AtomicInteger loads = new AtomicInteger();

        @CacheTagged
        public Object value(String name, int copy) {
            loads.incrementAndGet();
            return make(name);
        }

        @CacheTagged
        public Object byKey(Object key) {
            return loads.incrementAndGet();
        }

        public String takeLoads() {
            return "loads=" + loads.getAndSet(0);
        }
    }

    record Driver(Source source, TagCacheManager manager) implements NodeProcess.Commands {

        @Override
        public String run(String command) {
            String[] words = command.split(" ", 2);
            String name = words[1];
            switch (words[0]) {
                case "value" -> {
                    int first = sizeOf(source.value(name, 0));
                    assertThat(sizeOf(source.value(name, 0))).isEqualTo(first);
                }
                case "key" -> {
                    Object key = make(name);
                    source.byKey(key);
                    source.byKey(key);
                }
                case "together" -> {
                    together(name);
                    together(name);
                }
                case "near" -> {
                    return String.valueOf(nearSize());
                }
                default -> {
                    return String.valueOf(heapOfFullNearCache(name));
                }
            }
            return source.takeLoads();
        }

        private static int sizeOf(Object value) {
            return value instanceof List<?> list ? list.size() : 1;
        }

        private void together(String name) {
            IntStream.rangeClosed(1, 3)
                    .mapToObj(copy -> CompletableFuture.supplyAsync(
                            () -> sizeOf(source.value(name, copy)), task -> new Thread(task).start()))
                    .toList()
                    .forEach(size -> assertThat(size.join()).isEqualTo(MILLION));
        }

        private long nearSize() {
            return ((DefaultTagCacheManager) manager).near().size();
        }

        /** Fills the near cache until it has had to drop entries, and returns the heap that emptying it gives back. */
        private long heapOfFullNearCache(String kind) {
            TagCache cache = manager.getCache(kind);
            int batch = kind.equals("tiny") ? 1000 : 20;
            for (int next = 0, batchesWhenFull = 0; batchesWhenFull < 10; next += batch) {
                List<Object> keys = IntStream.range(next, next + batch)
                        .<Object>mapToObj(i -> kind.equals("cjk") ? "\u65e5".repeat(2000) + i : Long.valueOf(i))
                        .toList();
                cache.getAll(keys, key -> tagsOf(key, kind.equals("tags") ? 200 : 0), missing -> {
                    Map<Object, Object> values = new HashMap<>();
                    missing.forEach(key -> values.put(key, 1L));
                    return values;
                });
                batchesWhenFull += nearSize() > 0.99 * NEAR_MB * MB ? 1 : 0;
            }
            // The list of young entries has a bound of its own, and is left out by emptying it.
            if (((DefaultTagCacheManager) manager).store() instanceof RedisStore redis) {
                await().until(() -> redis.promoteAll().join());
            }
            long full = Heap.liveBytes();
            cache.clear();
            ((DefaultTagCacheManager) manager).near().purge();
            return full - Heap.liveBytes();
        }

        private static EntryOptions tagsOf(Object key, int count) {
            return EntryOptions.tags(IntStream.range(0, count)
                    .mapToObj(i -> "tag:" + key + ":" + i)
                    .toList());
        }
    }

    static class JdkCodec {
        @Bean
        ValueCodec codec() {
            return ValueCodec.of(RedisSerializer.java());
        }
    }

    private static NodeProcess fork(Node.Builder node) {
        // With no dead space allowed, a full collection leaves exactly what is alive.
        return node.beans(Source.class, Driver.class)
                .fork("-Xmx256m", "-Xmn32m", "-XX:MarkSweepDeadRatio=0", "-XX:+ExitOnOutOfMemoryError");
    }

    private static Node.Builder on(String store) {
        return store.equals("local")
                ? Node.local().properties("tagcache.near.max-size=64MB")
                : Node.on(RedisServer.shared()).patient();
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "local"})
    void aValueOfAMillionObjectsIsServedWithoutADecodedCopy(String store) {
        try (NodeProcess node = fork(on(store))) {
            assertThat(node.call("value beans")).isEqualTo(CACHED);
            assertThat(node.call("value records")).isEqualTo(CACHED);
            if (store.equals("redis")) {
                assertThat(node.call("near size")).isEqualTo("0");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "local"})
    void severalCallersEachGetAValueOfAMillionObjects(String store) {
        try (NodeProcess node = fork(on(store))) {
            assertThat(node.call("together beans")).isEqualTo("loads=3");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "local"})
    void whatIsTooLargeIsRefusedBeforeItIsCopied(String store) {
        try (NodeProcess node = fork(on(store))) {
            for (String name : List.of(
                    "bytes",
                    "longs",
                    "string",
                    "cjk",
                    "builder",
                    "array",
                    "list",
                    "view",
                    "map",
                    "keySet",
                    "tooManyBeans")) {
                assertThat(node.call("value " + name)).as(name).isEqualTo(UNCACHED);
            }
            assertThat(node.call("value largestBytes")).isEqualTo(CACHED);
        }
    }

    @Test
    void aKeyThatIsTooLargeIsRefusedBeforeItIsWritten() {
        try (NodeProcess node = fork(Node.local())) {
            for (String name :
                    List.of("bytes", "longs", "string", "builder", "array", "list", "view", "map", "controls")) {
                assertThat(node.call("key " + name)).as(name).isEqualTo(UNCACHED);
            }
            assertThat(node.call("key braces")).isEqualTo(CACHED);
        }
    }

    @Test
    void aCustomCodecIsNotGivenWhatIsTooLarge() {
        try (NodeProcess node = fork(Node.local().beans(JdkCodec.class))) {
            for (String name : List.of("bytes", "string", "list", "beans")) {
                assertThat(node.call("value " + name)).as(name).isEqualTo(UNCACHED);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "local"})
    void aFullNearCacheIsWithinAQuarterOfItsBound(String store) {
        for (String kind : List.of("tiny", "tags", "cjk")) {
            // Each has a node of its own, so that the sweep of one kind's entries is not counted with the next kind.
            try (NodeProcess node = fork(on(store).properties("tagcache.near.max-size=" + NEAR_MB + "MB"))) {
                double share = Double.parseDouble(node.call("fill " + kind)) / (NEAR_MB * MB);

                assertThat(share).as(kind).isBetween(0.75, 1.25);
            }
        }
    }
}
