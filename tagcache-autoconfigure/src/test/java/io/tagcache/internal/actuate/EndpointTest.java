package io.tagcache.internal.actuate;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.CacheScope;
import io.tagcache.TagCache;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.stereotype.Component;

class EndpointTest {

    @Nested
    class OnRedis extends Contract {
        @Override
        Node.Builder application() {
            return Node.on(RedisServer.shared()).steady();
        }
    }

    @Nested
    class OnTheLocalStore extends Contract {
        @Override
        Node.Builder application() {
            return Node.local();
        }
    }

    @Component("books")
    static class Books {

        @CacheTagged("all")
        public String all() {
            return "value";
        }

        @CacheTagged("title:#{#id}")
        public String title(int id, String language) {
            return "value";
        }

        @CacheTagged(cache = "library", tags = "shared:#{#id}")
        public String shared(long id) {
            return "value";
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Contract {

        private Node node;
        private TagCacheEndpoint endpoint;

        abstract Node.Builder application();

        @BeforeAll
        void start() {
            node = application()
                    .beans(Books.class)
                    .properties("management.endpoints.web.exposure.include=tagcache")
                    .start();
            endpoint = node.bean(TagCacheEndpoint.class);
        }

        @AfterAll
        void stop() {
            node.close();
        }

        @Test
        void anEntryInAScopeIsFoundByItsKeyAlone() {
            AtomicReference<String> tenant = new AtomicReference<>("acme");
            try (Node scoped = application()
                    .bean(CacheScope.class, tenant::get)
                    .properties("management.endpoints.web.exposure.include=tagcache")
                    .start()) {
                TagCacheEndpoint inspected = scoped.bean(TagCacheEndpoint.class);
                Runnable read = () ->
                        scoped.cache("pages").get(1L, () -> scoped.cache("rows").get(2L, () -> "value"));
                read.run();

                Inspector.Entry page =
                        (Inspector.Entry) inspected.read(null, "pages", "1").getBody();
                assertThat(page.key()).startsWith("1 for ").endsWith("='acme'");
                assertThat(page.builtFrom())
                        .singleElement()
                        .extracting(EntryName::key)
                        .asString()
                        .startsWith("2 for ");

                tenant.set("globex");
                read.run();
                assertThat(((TagCacheEndpoint.Problem)
                                        inspected.read(null, "pages", "1").getBody())
                                .keys())
                        .hasSize(2)
                        .contains(page.key());
                assertThat(inspected.read(null, "pages", page.key()).getStatus())
                        .isEqualTo(200);
            }
        }

        @Test
        void theOverviewHasHitRatios() {
            IntStream.range(0, 4).forEach(call -> node.cache("ratio").get(1, () -> "value"));
            node.cache("unused");

            Overview overview = (Overview) endpoint.read(null, null, null).getBody();

            assertThat(overview.store().state()).isEqualTo("UP");
            assertThat(overview.caches().get("ratio").hitRatio()).isEqualTo(0.75);
            assertThat(overview.caches().get("unused").hitRatio()).isNull();
        }

        @Test
        void aTagListsItsEntriesInAllCachesAndNoneThatAnotherTagEvicted() {
            node.cache("a:b").put("x/y", "value", tags("größe/{1}:%"));
            node.cache("c").put(7L, "value", tags("größe/{1}:%"));
            node.cache("c").put(8L, "value", tags("größe/{1}:%", "withdrawn"));
            node.manager().evictTags("withdrawn");

            assertThat(tag("größe/{1}:%"))
                    .isEqualTo(new Inspector.Tag(
                            "größe/{1}:%",
                            2, true, List.of(new EntryName("a:b", "'x/y'"), new EntryName("c", "7")), null));
        }

        @Test
        void theSampleOfALargeTagIsBounded() {
            IntStream.range(0, 60).forEach(key -> node.cache("many").get(key, tags("large"), () -> "value"));

            assertThat(tag("large").entries()).isEqualTo(60);
            assertThat(tag("large").sample()).hasSize(20);
        }

        @Test
        void anEntryShowsOwnAndInheritedTagsAndNeverItsValue() {
            node.cache("pages")
                    .get(
                            "home",
                            tags("page").ttl(Duration.ofMinutes(10)),
                            () -> node.cache("authors").get(3L, tags("author:3"), () -> "confidential"));

            Inspector.Entry entry = entry("pages", "home");

            assertThat(entry.tags()).containsExactly("page");
            assertThat(entry.inheritedTags()).containsExactly("author:3");
            assertThat(entry.builtFrom()).containsExactly(new EntryName("authors", "3"));
            assertThat(entry.timeLeftMillis()).isBetween(480_000L, 600_000L);
            assertThat(entry.sizeBytes()).isGreaterThanOrEqualTo("confidential".length());
            assertThat(entry.toString()).doesNotContain("confidential");
        }

        Stream<Arguments> keys() {
            UUID id = UUID.randomUUID();
            return Stream.of(
                    Arguments.of(7L, "7"),
                    Arguments.of(7, " 7 "),
                    Arguments.of("7", "7"),
                    Arguments.of("l'été, 100% {sûr} 🙂", "l'été, 100% {sûr} 🙂"),
                    Arguments.of("{long}".repeat(100), "{long}".repeat(100)),
                    Arguments.of(id, id.toString()),
                    Arguments.of(LocalDate.of(2027, 1, 2), "2027-01-02"),
                    Arguments.of(TimeUnit.DAYS, "java.util.concurrent.TimeUnit#DAYS"),
                    Arguments.of(SimpleKey.EMPTY, null),
                    Arguments.of(List.of("acme", 2L), "acme,2"),
                    Arguments.of(new Object[] {"acme", 2}, "acme, 2"),
                    Arguments.of(new SimpleKey(7, "en", true), "7, en,true"));
        }

        @ParameterizedTest
        @MethodSource("keys")
        void anEntryIsFoundByItsKeyAsTypedAndAsATagShowsIt(Object key, String typed) {
            String name = "keys-" + UUID.randomUUID();
            node.cache(name).put(key, "value", tags(name));
            EntryName shown = tag(name).sample().get(0);

            assertThat(entry(name, typed).key()).isEqualTo(shown.key());
            assertThat(entry(shown.cache(), shown.key()).tags()).containsExactly(name);
        }

        @Test
        void anAnnotatedMethodsEntryIsFoundByItsArguments() {
            Books books = node.bean(Books.class);
            books.all();
            books.title(7, "en");
            books.shared(7);

            assertThat(entry("books.all", null).tags()).containsExactly("all");
            assertThat(entry("books.title", "7,en").tags()).containsExactly("title:7");
            assertThat(entry("library", "7").tags()).containsExactly("shared:7");
        }

        @Test
        void aKeyThatReadsLikeSeveralIsRefusedWithTheChoices() {
            node.cache("alike").put("7", "text");
            node.cache("alike").put(7, "number");

            assertThat(problem(400, null, "alike", "7").keys()).containsExactlyInAnyOrder("'7'", "7i");
        }

        @Test
        void anUnknownKeyIsAnsweredWithKeysThatExistAndCreatesNoCache() {
            node.cache("known").put("there", "value");

            assertThat(problem(404, null, "known", "absent").keys()).containsExactly("'there'");
            assertThat(problem(404, null, "mistyped", "there").keys()).isEmpty();
            assertThat(node.manager().getCacheNames()).doesNotContain("mistyped");
        }

        @Test
        void parametersThatDoNotGoTogetherAreRefused() {
            assertThat(problem(400, null, null, "7").message()).contains("a cache and a key");
            assertThat(problem(400, "news", "known", null).message()).contains("Give a tag, or");
        }

        @Test
        void evictsOneTagOrSeveralAndKeepsTheirCommas() {
            TagCache cache = node.cache("evicted");
            List.of("a", "b", "c", "a,b").forEach(tag -> cache.put(tag, "value", tags(tag)));

            assertThat(endpoint.evict("a,b")).isEqualTo(new TagCacheEndpoint.Evicted(List.of("a,b"), true));
            assertThat(cache.get("a,b")).isNull();
            assertThat(cache.get("a")).isNotNull();

            endpoint.evict(List.of("a", "b"));
            assertThat(Stream.of("a", "b", "c").filter(key -> cache.get(key) != null))
                    .containsExactly("c");
        }

        private Inspector.Tag tag(String tag) {
            return (Inspector.Tag) endpoint.read(tag, null, null).getBody();
        }

        private Inspector.Entry entry(String cache, String key) {
            return (Inspector.Entry) endpoint.read(null, cache, key).getBody();
        }

        private TagCacheEndpoint.Problem problem(int status, String tag, String cache, String key) {
            assertThat(endpoint.read(tag, cache, key).getStatus()).isEqualTo(status);
            return (TagCacheEndpoint.Problem) endpoint.read(tag, cache, key).getBody();
        }
    }
}
