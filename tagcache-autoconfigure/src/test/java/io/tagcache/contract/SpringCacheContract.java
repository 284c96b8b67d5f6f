package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache.ValueRetrievalException;
import org.springframework.cache.Cache.ValueWrapper;

/** The contract of Spring's {@code Cache} and {@code CacheManager}. */
interface SpringCacheContract extends Subject {

    @Test
    default void managerCreatesACacheOnFirstUseAndKeepsIt() {
        String name = cache().getName();

        assertThat(manager().getCache(name)).isSameAs(cache());
        assertThat(manager().getCacheNames()).contains(name);
        assertThat(cache().getNativeCache()).isNotNull();
    }

    @Test
    default void missIsNull() {
        assertThat(cache().get("key")).isNull();
        assertThat(cache().get("key", String.class)).isNull();
    }

    @Test
    default void putReplacesTheValue() {
        cache().put("key", "first");
        assertThat(cache().get("key").get()).isEqualTo("first");

        cache().put("key", "second");
        assertThat(cache().get("key", String.class)).isEqualTo("second");
    }

    @Test
    default void cachesDoNotShareKeys() {
        cache().put("key", "mine");
        otherCache().put("key", "theirs");
        assertThat(cached("key")).isEqualTo("mine");

        otherCache().evict("key");
        assertThat(cached("key")).isEqualTo("mine");
    }

    @Test
    default void typedGetChecksTheType() {
        cache().put("key", 7);

        assertThat(cache().get("key", Number.class)).isEqualTo(7);
        assertThat(cache().get("key", (Class<Object>) null)).isEqualTo(7);
        assertThatIllegalStateException().isThrownBy(() -> cache().get("key", String.class));
    }

    @Test
    default void cachedNullIsAHit() {
        cache().put("put", null);
        assertThat(cache().<String>get("loaded", () -> null)).isNull();

        for (String key : List.of("put", "loaded")) {
            assertThat(cache().get(key).get()).isNull();
            assertThat(cache().get(key, String.class)).isNull();
            assertThat(cache().get(key, () -> "loaded again")).isNull();
        }
    }

    @Test
    default void cacheWithoutNullsRefusesToPutOne() {
        TagCache strict = manager().getCache(NO_NULLS);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> strict.put("put", null))
                .withMessageContaining(NO_NULLS);
        assertThat(strict.putIfAbsent("put", null)).isNull();
        assertThat(strict.get("put")).isNull();
    }

    @Test
    default void cacheWithoutNullsReturnsALoadedNullAndLoadsAgain() {
        TagCache strict = manager().getCache(NO_NULLS);

        assertThat(strict.<String>get("loaded", () -> null)).isNull();
        assertThat(strict.get("loaded")).isNull();
        assertThat(strict.get("loaded", () -> "found")).isEqualTo("found");
    }

    @Test
    default void loaderRunsOnTheCallingThreadOnAMissOnly() {
        String caller = Thread.currentThread().getName();

        assertThat(cache().get("key", () -> Thread.currentThread().getName())).isEqualTo(caller);
        assertThat(cache().get("key", () -> "loaded again")).isEqualTo(caller);
    }

    @Test
    default void loaderFailureIsWrappedAndNotCached() {
        for (Exception failure : List.of(new IOException("checked"), new IllegalArgumentException("unchecked"))) {
            assertThatExceptionOfType(ValueRetrievalException.class)
                    .isThrownBy(() -> cache().get("key", () -> {
                        throw failure;
                    }))
                    .satisfies(thrown -> assertThat(thrown.getCause()).isSameAs(failure))
                    .satisfies(thrown -> assertThat(thrown.getKey()).isEqualTo("key"));
        }
        assertThat(cache().get("key", () -> "recovered")).isEqualTo("recovered");
    }

    @Test
    default void errorInALoaderLeavesTheKeyFree() {
        assertThatThrownBy(() -> cache().get("key", () -> {
                    throw new StackOverflowError("too deep");
                }))
                .hasStackTraceContaining("too deep");

        assertThat(Background.call(() -> cache().get("key", () -> "recovered")).join())
                .isEqualTo("recovered");
    }

    @Test
    default void putIfAbsentKeepsWhatIsThere() {
        assertThat(cache().putIfAbsent("key", "first")).isNull();
        assertThat(cache().putIfAbsent("key", "second").get()).isEqualTo("first");
        assertThat(cached("key")).isEqualTo("first");
    }

    @Test
    default void putIfAbsentCountsNullAsPresent() {
        assertThat(cache().putIfAbsent("key", null)).isNull();
        assertThat(cache().putIfAbsent("key", "second").get()).isNull();
    }

    @Test
    default void putIfAbsentCountsAnEvictedEntryAsAbsent() {
        cache().put("key", "first", tags("news"));
        manager().evictTags("news");

        assertThat(cache().putIfAbsent("key", "second")).isNull();
        assertThat(cached("key")).isEqualTo("second");
    }

    @Test
    default void oneOfManyConcurrentPutIfAbsentCallsWins() {
        List<ValueWrapper> previous = Background.together(8, thread -> cache().putIfAbsent("key", thread));

        assertThat(previous).containsOnlyOnce((ValueWrapper) null);
        assertThat(cached("key")).isEqualTo(previous.indexOf(null));
        assertThat(previous.stream().filter(Objects::nonNull).map(ValueWrapper::get))
                .containsOnly(cached("key"));
    }

    @Test
    default void evictRemovesOneKey() {
        cache().put("evicted", 1);
        cache().put("kept", 2);

        cache().evict("evicted");
        cache().evict("absent");

        assertThat(cache().get("evicted")).isNull();
        assertThat(cached("kept")).isEqualTo(2);
    }

    @Test
    default void evictIfPresentTellsWhetherThereWasAnEntry() {
        cache().put("key", "value");
        cache().put("tagged", "value", tags("news"));
        manager().evictTags("news");

        assertThat(cache().evictIfPresent("key")).isTrue();
        assertThat(cache().get("key")).isNull();
        assertThat(cache().evictIfPresent("key")).isFalse();
        assertThat(cache().evictIfPresent("tagged")).isFalse();
    }

    @Test
    default void clearEmptiesOneCache() {
        cache().put("plain", 1);
        cache().put("tagged", 2, tags("news"));
        otherCache().put("tagged", 3, tags("news"));

        cache().clear();

        assertThat(cache().get("plain")).isNull();
        assertThat(cache().get("tagged")).isNull();
        assertThat(otherCache().get("tagged", Integer.class)).isEqualTo(3);
    }

    @Test
    default void invalidateEmptiesTheCacheAndClaimsNoEntriesThatWereNotThere() {
        assertThat(cache().invalidate()).isFalse();
        cache().put("key", "value");

        cache().invalidate();

        assertThat(cache().get("key")).isNull();
    }

    @Test
    default void retrieveTellsAMissFromACachedNull() {
        cache().put("key", "value");
        cache().put("null", null);

        CompletableFuture<?> miss = cache().retrieve("absent");
        assertThat(miss == null ? null : miss.join()).isNull();
        assertThat(((ValueWrapper) cache().retrieve("key").join()).get()).isEqualTo("value");
        assertThat(((ValueWrapper) cache().retrieve("null").join()).get()).isNull();
    }

    @Test
    default void retrieveLoadsOnAMissOnly() {
        assertThat(cache().retrieve("key", () -> completedFuture("first")).join())
                .isEqualTo("first");
        assertThat(cache().retrieve("key", () -> completedFuture("second")).join())
                .isEqualTo("first");
        assertThat(cached("key")).isEqualTo("first");
    }

    @Test
    default void retrieveCachesNull() {
        assertThat(cache().<String>retrieve("key", () -> completedFuture(null)).join())
                .isNull();
        assertThat(cache().retrieve("key", () -> completedFuture("second")).join())
                .isNull();
    }

    @Test
    default void retrieveReturnsBeforeItsLoadEndsAndSharesIt() {
        CompletableFuture<String> load = new CompletableFuture<>();
        AtomicInteger loads = new AtomicInteger();
        Supplier<CompletableFuture<String>> loader = () -> {
            loads.incrementAndGet();
            return load;
        };

        List<CompletableFuture<String>> calls =
                List.of(cache().retrieve("key", loader), cache().retrieve("key", loader));
        load.complete("value");

        assertThat(calls.stream().map(CompletableFuture::join)).containsOnly("value");
        assertThat(loads).hasValue(1);
    }

    @Test
    default void failedRetrieveCachesNothing() {
        IOException failure = new IOException("unavailable");

        assertThatThrownBy(() ->
                        cache().retrieve("key", () -> failedFuture(failure)).join())
                .hasRootCause(failure);
        assertThatThrownBy(
                        () -> cache().retrieve("key", () -> fail("no future")).join())
                .hasStackTraceContaining("no future");
        assertThat(cache().retrieve("key", () -> completedFuture("recovered")).join())
                .isEqualTo("recovered");
    }
}
