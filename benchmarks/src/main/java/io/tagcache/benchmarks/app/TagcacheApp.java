package io.tagcache.benchmarks.app;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Import;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** tagcache as its starter sets it up, with Actuator's meters. */
@EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
@Import(TagcacheApp.Service.class)
class TagcacheApp {

    private static final String ALL = "articles";
    private static final String GROUP = "group:#{#id % 100}";
    private static final String ITEM = "article:#{#id}";

    @Component("articles")
    public static class Service extends Articles {

        private final ObjectProvider<ArticleTable> table;

        Service(ObjectProvider<ArticleTable> table) {
            this.table = table;
        }

        @Override
        @CacheTagged({ALL, GROUP, ITEM})
        public Article article(long id) {
            return super.article(id);
        }

        @Override
        @CacheTagged({ALL, GROUP, ITEM})
        public ArticleBean bean(long id) {
            return super.bean(id);
        }

        @Override
        @CacheTagged({ALL, GROUP, ITEM})
        public Article composite(String tenant, long id, Edition edition) {
            return super.composite(tenant, id, edition);
        }

        @Override
        @CacheTagged({ALL, GROUP, ITEM})
        public Object shaped(long id) {
            return super.shaped(id);
        }

        @CacheTagged(
                tags = {ALL, GROUP, ITEM},
                copy = false)
        public Object shared(long id) {
            return super.shaped(id);
        }

        @CacheTagged("#{@source.tags(#id)}")
        public Article tagList(long id) {
            return super.article(id);
        }

        @Override
        @CacheTagged({ALL, GROUP, ITEM})
        public Article ofTenant(long id) {
            return super.ofTenant(id);
        }

        @CacheTagged
        public Article noTags(long id) {
            return super.article(id);
        }

        @CacheTagged({ALL, "group:#{#result.group}", "article:#{#result.id}"})
        public Article resultTags(long id) {
            return super.article(id);
        }

        @CacheTagged
        public Article derived(long id) {
            table.getObject().title(id);
            return super.article(id);
        }

        @Cacheable("beside")
        @CacheTagged({ALL, GROUP, ITEM})
        public Article beside(long id) {
            return super.article(id);
        }

        @Cacheable("cacheable")
        public Article cacheable(long id) {
            return super.article(id);
        }

        @Override
        @CacheTagged({ALL, GROUP, ITEM})
        public CompletableFuture<Article> future(long id) {
            return super.future(id);
        }

        @Override
        @CacheTagged({ALL, GROUP, ITEM})
        public Mono<Article> mono(long id) {
            return super.mono(id);
        }

        @Override
        @CacheTagged(
                keys = "#ids",
                tags = {ALL, "group:#{#key % 100}", "article:#{#key}"})
        public Map<Long, Article> batch(List<Long> ids) {
            return super.batch(ids);
        }

        @Override
        @CacheTagged(
                key = "#id",
                tags = {ALL, GROUP, ITEM})
        public Article nested(long id, Articles proxy) {
            return super.nested(id, proxy);
        }

        @Override
        @EvictTags(ITEM)
        public void edit(long id) {}

        @Override
        @EvictTags(ALL)
        public void editAll() {}
    }
}
