package io.tagcache.internal.aspect;

import static io.tagcache.internal.aspect.CacheAssertions.assertCached;
import static io.tagcache.internal.aspect.CacheAssertions.assertEvictedBy;
import static io.tagcache.internal.aspect.CacheAssertions.assertSurvives;
import static io.tagcache.internal.aspect.CacheAssertions.assertTagged;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.CacheTags;
import io.tagcache.EntryOptions;
import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.ValueCodec;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Node;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.data.redis.serializer.RedisSerializer;
import reactor.core.publisher.Mono;

/** The examples of the manual's reference pages, as they stand there. */
class RecipesTest {

    private static final Database database = new Database();

    private static Node node;
    private static Articles articles;
    private static Pages pages;

    record Article(long id, long authorId, String section, String title) {}

    record Reader(long id, String token) {}

    public static class Draft {
        private String section = "world";

        public long getId() {
            return 2;
        }

        public String getSection() {
            return section;
        }

        void setSection(String section) {
            this.section = section;
        }
    }

    /** Gives each article that it reads a new title. */
    static class Database extends Counted {

        private final Map<Long, String> sections = new TreeMap<>();

        Article article(long id) {
            return new Article(id, id + 100, sections.get(id), "read " + run());
        }

        Map<Long, Article> articles(List<Long> ids) {
            return ids.stream().collect(Collectors.toMap(id -> id, this::article));
        }

        List<Article> latest(String section) {
            return sections.keySet().stream()
                    .filter(id -> sections.get(id).equals(section))
                    .map(this::article)
                    .toList();
        }

        List<Article> mostRead() {
            return List.of(article(1));
        }

        List<Article> recommended(long reader) {
            return List.of(article(reader));
        }

        void move(long id, String section) {
            sections.put(id, section);
        }

        void renameAuthor(long id, String name) {}
    }

    static class Articles {

        @CacheTagged({"news", "article:#{#id}", "author:#{#result.authorId}"})
        public Article article(long id) {
            return database.article(id);
        }

        @EvictTags("author:#{#id}")
        public void renameAuthor(long id, String name) {
            database.renameAuthor(id, name);
        }

        @Autowired
        @Lazy
        private Articles self;

        public String headline(long id) {
            return self.article(id).title();
        }

        @CacheTagged
        public String title(long id) {
            Article article = database.article(id);
            CacheTags.add("article:" + id, "author:" + article.authorId());
            return article.title();
        }

        @Cacheable(cacheNames = "sections", key = "#section")
        @CacheTagged({"section:#{#section}", "article:#{#result.![id]}"})
        public List<Article> latest(String section) {
            return database.latest(section);
        }

        @EvictTags("section:#{#draft.section}")
        public void refile(Draft draft, String section) {
            draft.setSection(section);
            database.move(draft.getId(), section);
        }

        @CacheTagged(cache = "articles", keys = "#ids", tags = "article:#{#key}")
        public Map<Long, Article> byIds(List<Long> ids) {
            return database.articles(ids);
        }

        @CacheTagged(cache = "articles", key = "#id", tags = "article:#{#id}")
        public Article byId(long id) {
            return database.article(id);
        }

        @CacheTagged(tags = "most-read", ttl = "10m", refreshAfter = "1m", staleIfError = "1h")
        public List<Article> mostRead() {
            return database.mostRead();
        }

        @CacheTagged({"article:#{#id}", "author:#{#result.authorId}"})
        public Mono<Article> fetch(long id) {
            return Mono.fromSupplier(() -> database.article(id));
        }

        @CacheTagged(key = "#reader.id", tags = "reader:#{#reader.id}")
        public List<Article> recommended(Reader reader) {
            return database.recommended(reader.id());
        }
    }

    static class Pages {

        @CacheTagged
        public List<Long> authorsOf(String section) {
            return articles.latest(section).stream().map(Article::authorId).toList();
        }

        @CacheTagged({"article:#{#id}", "author:#{#result.authorId}"})
        public Article inParallel(long id) {
            return CompletableFuture.supplyAsync(() -> articles.article(id)).join();
        }
    }

    static class Json {

        @Bean
        ValueCodec valueCodec() {
            return ValueCodec.of(RedisSerializer.json());
        }
    }

    @BeforeAll
    static void start() {
        node = Node.local().beans(Articles.class, Pages.class).start();
        articles = node.bean(Articles.class);
        pages = node.bean(Pages.class);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void renamingAnAuthorEvictsTheirArticles() {
        assertEvictedBy(() -> articles.renameAuthor(101, "Desk"), () -> articles.article(1));
        assertSurvives(() -> articles.renameAuthor(102, "Desk"), () -> articles.article(1));
    }

    @Test
    void changingAnArgumentEvictsItsOldAndNewTagAndWhatInheritedThem() {
        database.move(2, "world");
        assertThat(List.of(pages.authorsOf("world"), pages.authorsOf("sport")))
                .containsExactly(List.of(102L), List.of());
        articles.refile(new Draft(), "sport");
        assertThat(List.of(pages.authorsOf("world"), pages.authorsOf("sport")))
                .containsExactly(List.of(), List.of(102L));
    }

    @Test
    void tagsComeFromCodeFromAMonoAndByNameForAnotherThread() {
        assertTagged(node, () -> articles.title(5), "article:5", "author:105");
        assertTagged(node, () -> articles.fetch(5).block(), "article:5", "author:105");
        assertTagged(node, () -> pages.inParallel(5), "article:5", "author:105");
    }

    @Test
    void aNamedKeyLeavesOutTheRestOfTheArgument() {
        assertTagged(
                node, () -> articles.recommended(new Reader(1, UUID.randomUUID().toString())), "reader:1");
    }

    @Test
    void aCallThroughTheBeanIsCached() {
        assertCached(() -> articles.headline(3));
    }

    @Test
    void aBatchSharesItsEntries() {
        assertThat(articles.byIds(List.of(4L))).containsEntry(4L, articles.byId(4));
    }

    @Test
    void aRefreshedValueIsCachedUnderItsTag() {
        assertTagged(node, articles::mostRead, "most-read");
    }

    @Test
    void aLoadersValueIsCachedUnderItsTagAsJsonToo() {
        assertTagged(node, () -> loadTitle(node.manager(), 6), "article:6");
        try (Node json = Node.local().beans(Json.class).start()) {
            assertTagged(json, () -> loadTitle(json.manager(), 6), "article:6");
        }
    }

    private static String loadTitle(TagCacheManager caches, long id) {
        TagCache cache = caches.getCache("titles");
        String title = cache.get(
                id,
                EntryOptions.tags("article:" + id),
                () -> database.article(id).title());
        return title;
    }
}
