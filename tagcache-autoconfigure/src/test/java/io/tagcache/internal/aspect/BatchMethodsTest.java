package io.tagcache.internal.aspect;

import static io.tagcache.internal.aspect.CacheAssertions.assertCached;
import static io.tagcache.internal.aspect.CacheAssertions.assertTagged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.Cacheable;
import reactor.core.publisher.Mono;

class BatchMethodsTest {

    private static final List<List<Long>> asked = new CopyOnWriteArrayList<>();

    private static RedisServer redis;
    private static Node node;
    private static Articles articles;

    record Article(long id, long authorId, int run) {}

    static class Articles extends Counted {

        /** Finds the positive ids. */
        private Map<Long, Article> find(Collection<Long> ids) {
            asked.add(Arrays.asList(ids.toArray(Long[]::new)));
            Map<Long, Article> found = new HashMap<>();
            ids.stream()
                    .filter(id -> id != null && id > 0)
                    .forEach(id -> found.put(id, new Article(id, id + 100, run())));
            return found;
        }

        @CacheTagged(
                keys = "#ids",
                tags = {"article:#{#key}", "author:#{#result.authorId}"})
        Map<Long, Article> tagged(List<Long> ids) {
            return find(ids);
        }

        @CacheTagged(keys = "#ids", cache = "keyed")
        Map<Long, Article> keyed(Collection<Long> ids) {
            return find(ids);
        }

        @CacheTagged(cache = "keyed", key = "#id")
        Article keyedOne(long id) {
            return Optional.ofNullable(find(List.of(id)).get(id)).orElseThrow();
        }

        @Cacheable("keyed")
        Optional<Article> keyedOptional(long id) {
            return Optional.ofNullable(find(List.of(id)).get(id));
        }

        @CacheTagged(keys = "ids", cache = "default", tags = "translated:#{#key}")
        Map<Long, Article> translated(Locale locale, Set<Long> ids) {
            return find(ids);
        }

        @CacheTagged(cache = "default", tags = "'translated:' + #id")
        Article translatedOne(Locale locale, long id) {
            return find(List.of(id)).get(id);
        }

        @CacheTagged(cache = "default")
        String title(Locale locale, long id) {
            return "title";
        }

        @CacheTagged(
                keys = "#ids",
                key = "'id ' + #key",
                condition = "#ids.length > 1",
                unless = "#key == 13",
                tags = "n:#{#key}")
        Map<Long, Article> guarded(Object context, long... ids) {
            return find(LongStream.of(ids).boxed().toList());
        }

        @CacheTagged(keys = "#ids", tags = "async:#{#key}")
        CompletableFuture<Map<Long, Article>> future(List<Long> ids) {
            return CompletableFuture.supplyAsync(() -> find(ids));
        }

        @CacheTagged(keys = "#ids", tags = "async:#{#key}")
        Mono<Map<Long, Article>> mono(List<Long> ids) {
            return Mono.fromCallable(() -> find(ids));
        }

        @CacheTagged(keys = "#codes")
        Map<String, Integer> ignoringCase(List<String> codes) {
            return codes.stream().collect(Collectors.toMap(code -> code.toUpperCase(Locale.ROOT), String::length));
        }

        @CacheTagged(keys = "#ids", key = "#key")
        Map<Long, Article> failing(List<Long> ids, IOException failure) throws IOException {
            throw failure;
        }

        @CacheTagged(key = "#key")
        int compose(String key, Runnable parts) {
            parts.run();
            return run();
        }
    }

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        node = Node.on(redis)
                .properties("tagcache.caches.keyed.near.enabled=false", "tagcache.redis.timeout=1m")
                .beans(Articles.class)
                .start();
        articles = node.bean(Articles.class);
    }

    @AfterAll
    static void stop() {
        node.close();
        redis.close();
    }

    @BeforeEach
    void forget() {
        asked.clear();
    }

    @Test
    void onlyMissingElementsAreLoadedInOneCallAndOrderIsKept() {
        articles.tagged(List.of(2L));
        assertThat(articles.tagged(List.of(3L, 2L, 1L, 3L)).keySet()).containsExactly(3L, 2L, 1L);
        assertThat(articles.tagged(List.of(1L, 2L, 3L)).keySet()).containsExactly(1L, 2L, 3L);
        assertThat(articles.tagged(List.of())).isEmpty();
        assertThat(asked).containsExactly(List.of(2L), List.of(3L, 1L));
    }

    @Test
    void eachElementHasItsOwnTags() {
        List<Long> ids = List.of(11L, 12L, 13L);
        articles.tagged(ids);
        node.manager().evictTags("article:11", "author:113");
        articles.tagged(ids);
        assertThat(asked).containsExactly(ids, List.of(11L, 13L));
    }

    @Test
    void anAbsentElementIsCachedUnlessATagNeedsItsValue() {
        for (int i = 0; i < 2; i++) {
            assertThat(articles.keyed(Arrays.asList(-1L, null))).isEmpty();
            assertThat(articles.tagged(List.of(-2L))).isEmpty();
        }
        assertThat(asked).containsExactly(Arrays.asList(-1L, null), List.of(-2L), List.of(-2L));
    }

    @Test
    void entriesAreSharedWithASingleItemMethodThatHasAKey() {
        Article one = articles.keyedOne(21);
        Map<Long, Article> both = articles.keyed(List.of(21L, 22L));
        assertThat(both).containsEntry(21L, one).containsEntry(22L, articles.keyedOne(22));
        assertThat(articles.keyedOptional(22)).contains(both.get(22L));
        assertThat(asked).containsExactly(List.of(21L), List.of(22L));
    }

    @Test
    void entriesAreSharedWithASingleItemMethodThatHasTheDefaultKey() {
        Article one = articles.translatedOne(Locale.FRENCH, 31);
        assertThat(articles.translated(Locale.FRENCH, Set.of(31L))).containsEntry(31L, one);
        assertThat(articles.translated(Locale.GERMAN, Set.of(31L))).doesNotContainValue(one);
        assertThat(articles.title(Locale.FRENCH, 31)).isEqualTo("title");
    }

    @Test
    void whatABatchDidNotFindIsNoNullForAMethodThatThrows() {
        articles.keyed(List.of(-41L));
        assertThat(articles.keyedOptional(-41)).isEmpty();
        assertThat(asked).hasSize(1);
        assertThatThrownBy(() -> articles.keyedOne(-41)).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void aSingleItemMethodThatReturnsNullStillCachesIt() {
        articles.translatedOne(Locale.FRENCH, -42);
        assertThat(articles.translatedOne(Locale.FRENCH, -42)).isNull();
        assertThat(asked).hasSize(1);
    }

    @Test
    void keyAndUnlessAreForEachElementAndConditionForTheCall() {
        for (int i = 0; i < 2; i++) {
            assertThat(articles.guarded(new Object(), 12, 13)).containsOnlyKeys(12L, 13L);
        }
        articles.guarded(new Object(), 12);
        assertThat(asked).containsExactly(List.of(12L, 13L), List.of(13L), List.of(12L));
    }

    @Test
    void asyncMethodsTakeBatchesToo() {
        assertTagged(node, () -> articles.future(List.of(1L, 2L)).join(), "async:2");
        assertTagged(node, () -> articles.mono(List.of(1L, 2L)).block(), "async:2");
        assertThat(asked).containsExactly(List.of(1L, 2L), List.of(2L), List.of(1L, 2L), List.of(2L));
    }

    @Test
    void anEnclosingValueInheritsTheTagsOfEveryElement() {
        articles.tagged(List.of(51L));
        assertTagged(
                node,
                () -> articles.compose("a", () -> articles.tagged(List.of(51L, 52L))),
                "author:151",
                "author:152");
        assertTagged(node, () -> articles.compose("b", () -> articles.guarded(null, 53)), "n:53");
    }

    @Test
    void aKeyThatComesBackSpelledDifferentlyIsNeitherLostNorCachedAsAbsent() {
        assertCached(() -> articles.ignoringCase(List.of("abc")));
        assertThat(articles.ignoringCase(List.of("abc"))).containsEntry("ABC", 3);
    }

    @Test
    void whatTheMethodThrowsReachesTheCallerUnchanged() {
        IOException failure = new IOException();
        assertThatThrownBy(() -> articles.failing(List.of(1L), failure)).isSameAs(failure);
    }

    @Test
    void commandsDoNotGrowWithTheNumberOfKeys() {
        List<Long> ids = LongStream.range(1000, 1100).boxed().toList();
        articles.keyed(ids);
        articles.keyed(ids);
        redis.resetStats();
        assertThat(articles.keyed(ids)).hasSize(100);
        assertThat(redis.calls("mget") + redis.calls("evalsha") + redis.calls("get"))
                .isBetween(1L, 30L);
    }
}
