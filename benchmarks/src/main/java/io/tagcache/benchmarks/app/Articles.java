package io.tagcache.benchmarks.app;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.annotation.Autowired;
import reactor.core.publisher.Mono;

/** The service, uncached. Each contender overrides the methods that it is measured on, to annotate them. */
@SuppressWarnings("NullAway.Init")
public class Articles {

    @Autowired
    Source source;

    public Article article(long id) {
        return source.load(id);
    }

    /** Loads an article of the calling thread's tenant. */
    public Article ofTenant(long id) {
        return source.load(id);
    }

    public ArticleBean bean(long id) {
        return ArticleBean.of(source.load(id));
    }

    public Object shaped(long id) {
        return source.shape().of(source.load(id));
    }

    public Article composite(String tenant, long id, Edition edition) {
        return source.load(id);
    }

    public CompletableFuture<Article> future(long id) {
        return CompletableFuture.completedFuture(source.load(id));
    }

    public Mono<Article> mono(long id) {
        return Mono.fromSupplier(() -> source.load(id));
    }

    public Map<Long, Article> batch(List<Long> ids) {
        return source.load(ids);
    }

    /** Loads an article after it has read another, which is cached, through {@code proxy}. */
    public Article nested(long id, Articles proxy) {
        proxy.article(0);
        return source.load(id);
    }

    /** Evicts one article. */
    public void edit(long id) {}

    /** Evicts the tag that all articles share. */
    public void editAll() {}

    /** Part of a composite key. */
    public record Edition(String language, int year) {}
}
