package io.tagcache.jdbc.callers;

import static io.tagcache.jdbc.callers.Library.isCached;
import static io.tagcache.jdbc.callers.Library.unique;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCacheManager;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.transaction.support.TransactionTemplate;

/** {@code @Cacheable} on managers that decorate tagcache's, and on those that have nothing to do with it. */
@ExtendWith(OutputCaptureExtension.class)
class OtherManagersTest {

    private static Library library;
    private static String startUp;

    private final Titles titles = library.node.bean(Titles.class);
    private final String key = unique();

    @BeforeAll
    static void start(CapturedOutput log) {
        library = new Library(node -> node.beans(Managers.class, Titles.class));
        startUp = log.getAll();
    }

    @AfterAll
    static void stop() {
        library.close();
    }

    private Supplier<String> read(String way, boolean inTransaction) {
        Supplier<String> query = () -> library.query(1) + unique();
        Supplier<String> call = () -> switch (way) {
            case "aware" -> titles.aware(key, query);
            case "decorated" -> titles.decorated(key, query);
            case "sync" -> titles.sync(key, query);
            case "resolved" -> titles.resolved(key, query);
            case "deferred" -> titles.deferred(key, query);
            default -> titles.future(key, query).join();
        };
        return inTransaction
                ? () -> library.node.bean(TransactionTemplate.class).execute(status -> call.get())
                : call;
    }

    @Test
    void oneLineAtStartUpNamesTheManagerThatServesCacheable() {
        assertThat(startUp.lines().filter(line -> line.contains("@Cacheable is served by")))
                .singleElement()
                .asString()
                .contains("TransactionAwareCacheManagerProxy");
    }

    @ParameterizedTest
    @ValueSource(strings = {"aware", "decorated", "sync", "resolved"})
    void aDecoratedCacheGetsDerivedTags(String way) {
        for (boolean inTransaction : new boolean[] {false, true}) {
            Supplier<String> read = read(way, inTransaction);
            Supplier<String> outer = () -> library.methods.outer(key, () -> read.get() + unique());
            assertThat(isCached(read)).isTrue();
            assertThat(isCached(outer)).isTrue();

            String title = library.rename(1);

            assertThat(read.get()).startsWith(title);
            assertThat(outer.get()).startsWith(title);
            library.rename(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"deferred", "future"})
    void aPutThatADecoratorMakesLaterIsNotStoredAndSaysSo(String way, CapturedOutput log) {
        assertThat(isCached(read(way, true))).isFalse();

        assertThat(log.getAll()).containsOnlyOnce("cache '" + way + "' has a result that is not cached");
    }

    @Test
    void whatIsBuiltFromAnotherManagersCacheIsCachedOnlyWithATtl(CapturedOutput log) {
        Supplier<String> page = () -> titles.caffeine(key, () -> library.query(2)) + unique();

        assertThat(isCached(() -> library.methods.outer(key, page))).isFalse();
        assertThat(isCached(() -> library.methods.timed(key, page))).isTrue();
        assertThat(isCached(() -> titles.caffeine(key, Library::unique))).isTrue();
        assertThat(log.getAll().lines().filter(line -> line.contains("another cache manager")))
                .singleElement()
                .asString()
                .contains("Methods.outer", "Titles.caffeine", "ttl");
    }

    static class Titles {

        @Cacheable(cacheNames = "aware", key = "#key")
        String aware(String key, Supplier<String> work) {
            return work.get();
        }

        @Cacheable(cacheNames = "decorated", key = "#key", cacheManager = "decorating")
        String decorated(String key, Supplier<String> work) {
            return work.get();
        }

        @Cacheable(cacheNames = "sync", key = "#key", cacheManager = "decorating", sync = true)
        String sync(String key, Supplier<String> work) {
            return work.get();
        }

        @Cacheable(key = "#key", cacheResolver = "resolver")
        String resolved(String key, Supplier<String> work) {
            return work.get();
        }

        @Cacheable(cacheNames = "deferred", key = "#key", cacheManager = "deferring")
        String deferred(String key, Supplier<String> work) {
            return work.get();
        }

        @Cacheable(cacheNames = "future", key = "#key", cacheManager = "decorating")
        CompletableFuture<String> future(String key, Supplier<String> work) {
            return completedFuture(work.get());
        }

        @Cacheable(cacheNames = "titles", key = "#key", cacheManager = "caffeine")
        String caffeine(String key, Supplier<String> work) {
            return work.get();
        }
    }

    /** Hides each cache behind one that passes everything on, as a decorator for metrics would. */
    record Decorating(CacheManager target) implements CacheManager {

        @Override
        public Cache getCache(String name) {
            ProxyFactory decorator = new ProxyFactory(Cache.class, (MethodInterceptor) MethodInvocation::proceed);
            decorator.setTarget(target.getCache(name));
            return (Cache) decorator.getProxy();
        }

        @Override
        public Collection<String> getCacheNames() {
            return target.getCacheNames();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Managers {

        @Bean
        @Primary
        CacheManager aware(TagCacheManager caches) {
            return new TransactionAwareCacheManagerProxy(caches);
        }

        @Bean
        CacheManager decorating(TagCacheManager caches) {
            return new Decorating(caches);
        }

        @Bean
        CacheManager deferring(TagCacheManager caches) {
            return new Decorating(new TransactionAwareCacheManagerProxy(caches));
        }

        @Bean
        CacheResolver resolver(TagCacheManager caches) {
            return context -> List.of(new Decorating(caches).getCache("resolved"));
        }

        @Bean
        CacheManager caffeine() {
            return new CaffeineCacheManager();
        }
    }
}
