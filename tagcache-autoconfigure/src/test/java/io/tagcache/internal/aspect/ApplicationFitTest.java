package io.tagcache.internal.aspect;

import static io.tagcache.internal.aspect.CacheAssertions.assertCached;
import static io.tagcache.internal.aspect.CacheAssertions.assertEvictedBy;
import static io.tagcache.internal.aspect.CacheAssertions.assertNotCached;
import static io.tagcache.internal.aspect.CacheAssertions.assertTagged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.TagCacheManager;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.internal.startup.StartupException;
import io.tagcache.testing.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleCacheErrorHandler;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;

/** The annotations work on every kind of bean and proxy, and beside the application's own cache settings. */
class ApplicationFitTest {

    private static final AtomicInteger runs = new AtomicInteger();

    interface Finder<K> {
        @CacheTagged("item:#{#key}")
        int find(K key);

        int named(K key);

        @Cacheable("springs")
        int springs(K key);

        @EvictTags("item:#{#key}")
        default void save(K key) {}
    }

    static class Base {
        public int springs(String key) {
            return runs.incrementAndGet();
        }
    }

    static class Items extends Base implements Finder<String> {
        @Override
        public int find(String renamed) {
            return runs.incrementAndGet();
        }

        @Override
        @CacheTagged("item:#{#name}")
        public int named(String name) {
            return runs.incrementAndGet();
        }
    }

    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class ScopedItems extends Items {}

    static class Circular extends Items {
        @Autowired
        Finder<String> self;
    }

    static class Seeder implements InitializingBean {
        @Autowired
        Finder<String> items;

        @Override
        public void afterPropertiesSet() {
            assertWorks(items);
        }
    }

    private static void assertWorks(Finder<String> items) {
        assertEvictedBy(() -> items.save("a"), () -> items.find("a"));
        assertEvictedBy(() -> items.save("b"), () -> items.named("b"));
        assertCached(() -> items.springs("c"));
    }

    @SuppressWarnings("unchecked")
    private static Finder<String> finderOf(Node node) {
        return node.bean(Finder.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void annotationsOnInterfacesAndClassesWorkWithEitherKindOfProxy(boolean classProxy) {
        try (Node node = Node.local()
                .beans(Items.class)
                .properties("spring.aop.proxy-target-class=" + classProxy)
                .start()) {
            assertThat(AopUtils.isCglibProxy(finderOf(node))).isEqualTo(classProxy);
            assertWorks(finderOf(node));
        }
    }

    public static class Visible {
        @CacheTagged
        public int find() {
            return runs.incrementAndGet();
        }
    }

    @Test
    void theyWorkWithoutAspectJ() {
        try (Node node = Node.local()
                .beans(Visible.class)
                .initializer(context -> context.setClassLoader(new FilteredClassLoader("org.aspectj")))
                .start()) {
            assertCached(node.bean(Visible.class)::find);
        }
    }

    @Test
    void allInstancesOfAScopedBeanShareItsCache() {
        try (Node node = Node.local().beans(ScopedItems.class).start()) {
            assertWorks(finderOf(node));
            assertThat(node.manager().getCacheNames()).contains("applicationFitTest.ScopedItems.find");
        }
    }

    @Test
    void theyWorkOnABeanInACircularDependency() {
        try (Node node = Node.local()
                .beans(Circular.class)
                .initializer(context -> context.setAllowCircularReferences(true))
                .start()) {
            assertWorks(finderOf(node));
        }
    }

    @Test
    void theyWorkWhileOtherBeansAreStillBeingCreated() {
        try (Node node = Node.local().beans(Items.class, Seeder.class).start()) {
            assertWorks(finderOf(node));
        }
    }

    interface Counter {
        @CacheTagged
        int next();
    }

    @Test
    void theyWorkOnALambda() {
        try (Node node = Node.local().bean(Counter.class, runs::incrementAndGet).start()) {
            assertCached(node.bean(Counter.class)::next);
        }
    }

    @CacheTagged("news")
    static class NothingCached {}

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void tagsOnAClassWithNoCachedMethodGetAWarning(CapturedOutput output) {
        Node.local().beans(NothingCached.class).start().close();
        assertThat(output.getAll()).contains("NothingCached has no cached method");
    }

    @Test
    void methodsJustRunWhenCachingIsOff() {
        try (Node node = Node.local()
                .beans(Items.class)
                .properties("tagcache.enabled=false")
                .start()) {
            finderOf(node).save("a");
            assertNotCached(() -> finderOf(node).find("a"));
            assertNotCached(() -> finderOf(node).springs("a"));
        }
    }

    static class BesideAnotherManager extends Items {
        @Override
        public int springs(String key) {
            return runs.incrementAndGet();
        }

        @Cacheable(cacheNames = "chosen", cacheManager = "tagCacheManager")
        @CacheTagged("chosen")
        public int chosen() {
            return runs.incrementAndGet();
        }
    }

    @Test
    void theApplicationsOwnManagerKeepsServingCacheable() {
        CacheManager own = new ConcurrentMapCacheManager();
        try (Node node = Node.local()
                .beans(BesideAnotherManager.class)
                .bean(CacheManager.class, own)
                .start()) {
            assertWorks(finderOf(node));
            assertTagged(node, node.bean(BesideAnotherManager.class)::chosen, "chosen");
            assertThat(own.getCacheNames()).containsExactly("springs");
            assertThat(node.manager().getCacheNames()).doesNotContain("springs");
        }
    }

    static class Configured {
        @Cacheable("configured")
        @CacheTagged("configured")
        public Object find(Object value) {
            return value.equals("unstorable") ? new Thread() : runs.incrementAndGet();
        }

        @CacheEvict("configured")
        public void evict(Object value) {}
    }

    static class Configurer implements CachingConfigurer {
        final List<String> events = new ArrayList<>();
        Cache elsewhere;

        @Autowired
        TagCacheManager manager;

        @Override
        public KeyGenerator keyGenerator() {
            return (target, method, arguments) -> List.of("generated", arguments[0]);
        }

        @Override
        public CacheResolver cacheResolver() {
            return call -> {
                events.add("resolved");
                return List.of(elsewhere != null ? elsewhere : manager.getCache("resolved"));
            };
        }

        @Override
        public CacheErrorHandler errorHandler() {
            return new SimpleCacheErrorHandler() {
                @Override
                public void handleCacheGetError(RuntimeException exception, Cache cache, Object key) {
                    events.add("get failed");
                }
            };
        }
    }

    @Test
    void aCachingConfigurersKeysCachesAndErrorHandlerAreUsed() {
        try (Node node = Node.local().beans(Configured.class, Configurer.class).start()) {
            Configured bean = node.bean(Configured.class);
            Configurer configurer = node.bean(Configurer.class);
            Object value = bean.find(1);
            assertThat(node.cache("resolved").get(List.of("generated", 1)).get())
                    .isEqualTo(value);
            bean.evict(1);
            bean.find(new Object());
            assertThat(configurer.events).containsExactly("resolved", "resolved", "resolved", "get failed");
            assertTagged(node, () -> bean.find(1), "configured");
            assertThatThrownBy(() -> bean.find("unstorable")).hasMessageContaining("Cannot cache");

            configurer.elsewhere = new ConcurrentMapCacheManager().getCache("elsewhere");
            assertThatThrownBy(() -> bean.find(1)).isInstanceOf(StartupException.class);
        }
    }
}
