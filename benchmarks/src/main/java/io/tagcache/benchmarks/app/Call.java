package io.tagcache.benchmarks.app;

import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The interface through which a caller reads. */
public enum Call {
    PLAIN,
    MUTABLE,
    /** A value of the scenario's {@link Shape}. */
    SHAPED,
    /** The same with {@code copy = false}. */
    SHARED,
    COMPOSITE,
    /** With one scope, or else with the tenant in a SpEL key. */
    TENANT,
    /** With as many tags as the scenario says. */
    TAG_LIST,
    NO_TAGS,
    RESULT_TAGS,
    /** With the three tags that are derived from a query by key. */
    DERIVED,
    /** {@link #PLAIN} in the application of {@link #DERIVED}, whose class path changes how Spring calls a bean. */
    NAMED,
    /** {@code @CacheTagged} beside {@code @Cacheable}. */
    BESIDE,
    /** {@code @Cacheable} alone. */
    CACHEABLE,
    /** {@code Cache.get} with a loader. */
    API,
    /** The same with {@link EntryOptions}, whose tags the caller makes for each call. */
    API_TAGS,
    FUTURE,
    MONO,
    /** A Kotlin {@code suspend} function. */
    SUSPEND,
    /** 100 keys in one call. */
    BATCH,
    /** 100 keys, one call each. */
    LOOP,
    NESTED,
    TRANSACTION;

    private static final int BATCH_SIZE = 100;
    private static final Articles.Edition EDITION = new Articles.Edition("en", 2024);

    /** Reads an article, or the hundred that it is one of. */
    public @Nullable Object read(Node node, long id) {
        Articles articles = node.articles();
        return switch (this) {
            case PLAIN, NAMED -> articles.article(id);
            case MUTABLE -> articles.bean(id);
            case SHAPED -> articles.shaped(id);
            case SHARED -> ((TagcacheApp.Service) articles).shared(id);
            case TENANT -> articles.ofTenant(id);
            case COMPOSITE -> articles.composite("tenant", id, EDITION);
            case TAG_LIST -> ((TagcacheApp.Service) articles).tagList(id);
            case NO_TAGS -> ((TagcacheApp.Service) articles).noTags(id);
            case RESULT_TAGS -> ((TagcacheApp.Service) articles).resultTags(id);
            case DERIVED -> ((TagcacheApp.Service) articles).derived(id);
            case BESIDE -> ((TagcacheApp.Service) articles).beside(id);
            case CACHEABLE -> ((TagcacheApp.Service) articles).cacheable(id);
            case API -> node.cache().get(id, () -> node.source().load(id));
            case API_TAGS ->
                ((TagCache) node.cache())
                        .get(
                                id,
                                EntryOptions.tags("articles", "group:" + id % 100, "article:" + id),
                                () -> node.source().load(id));
            case FUTURE -> articles.future(id).join();
            case MONO -> articles.mono(id).block();
            case SUSPEND -> Objects.requireNonNull(node.suspending()).apply(id);
            case BATCH -> articles.batch(hundred(id));
            case LOOP -> hundred(id).stream().collect(Collectors.toMap(Function.identity(), articles::article));
            case NESTED -> articles.nested(id, articles);
            case TRANSACTION -> node.transactions().execute(status -> articles.article(id));
        };
    }

    /** Returns what {@link #read} must return. */
    public Object expected(Source source, long id) {
        return switch (this) {
            case MUTABLE -> ArticleBean.of(source.peek(id));
            case SHAPED, SHARED -> source.shape().of(source.peek(id));
            case BATCH, LOOP -> hundred(id).stream().collect(Collectors.toMap(Function.identity(), source::peek));
            default -> source.peek(id);
        };
    }

    /** Returns the number of keys that one call reads. */
    public int keys() {
        return this == BATCH || this == LOOP ? BATCH_SIZE : 1;
    }

    private static List<Long> hundred(long id) {
        long first = id - id % BATCH_SIZE;
        return LongStream.range(first, first + BATCH_SIZE).boxed().toList();
    }
}
