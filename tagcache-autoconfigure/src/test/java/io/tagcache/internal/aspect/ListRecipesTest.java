package io.tagcache.internal.aspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCacheManager;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.transaction.annotation.Transactional;

/** The examples of docs/how-to/lists.md, as they stand there. */
class ListRecipesTest {

    private static final List<String> SECTIONS = List.of("world", "sport");
    private static final List<Pageable> PAGES = List.of(PageRequest.of(0, 2), PageRequest.of(1, 2));

    private static Node node;
    private static Articles articles;
    private static Database database;

    record Article(long id, long authorId, String section, String title) {}

    /** Sorts by title, and counts its queries. */
    static class Database extends Counted {

        private final Map<Long, Article> rows = new TreeMap<>();

        List<Article> search(String text) {
            run();
            return rows.values().stream()
                    .filter(article -> article.title().contains(text))
                    .sorted(Comparator.comparing(Article::title))
                    .toList();
        }

        List<Article> inSection(String section) {
            return search("").stream()
                    .filter(article -> article.section().equals(section))
                    .toList();
        }

        Page<Article> page(String section, Pageable pageable) {
            List<Article> all = inSection(section);
            return new PageImpl<>(
                    all.stream()
                            .skip(pageable.getOffset())
                            .limit(pageable.getPageSize())
                            .toList(),
                    pageable,
                    all.size());
        }

        int count(String section) {
            return inSection(section).size();
        }

        Map<Long, Article> articles(List<Long> ids) {
            run();
            return ids.stream().collect(Collectors.toMap(id -> id, rows::get));
        }

        Article lock(long id) {
            return rows.get(id);
        }

        Article save(Article article) {
            rows.put(article.id(), article);
            return article;
        }

        Article retitle(long id, String title) {
            return save(new Article(id, 1, rows.get(id).section(), title));
        }

        Article delete(long id) {
            return rows.remove(id);
        }
    }

    static class Articles {

        @Autowired
        TagCacheManager caches;

        @CacheTagged({"section:#{#section}", "article:#{#result.![id]}"})
        public List<Article> inSection(String section) {
            return database.inSection(section);
        }

        @EvictTags({"article:#{#result.id}", "section:#{#result.section}"})
        public Article save(Article article) {
            return database.save(article);
        }

        @CacheTagged("section:#{#section}")
        public Page<Article> page(String section, Pageable pageable) {
            return database.page(section, pageable);
        }

        @CacheTagged("section:#{#section}")
        public int count(String section) {
            return database.count(section);
        }

        @EvictTags({"article:#{#id}", "section:#{#result.section}"})
        public Article delete(long id) {
            return database.delete(id);
        }

        @Transactional
        public void move(long id, String section) {
            Article old = database.lock(id);
            database.save(new Article(id, old.authorId(), section, old.title()));
            caches.evictTags("article:" + id, "section:" + old.section(), "section:" + section);
        }

        @CacheTagged("articles")
        public List<Article> search(String text) {
            return database.search(text);
        }

        @EvictTags({"articles", "article:#{#id}", "section:#{#result.section}"})
        public Article retitle(long id, String title) {
            return database.retitle(id, title);
        }

        @CacheTagged("section:#{#section}")
        public List<Long> ids(String section, Pageable pageable) {
            return database.page(section, pageable).map(Article::id).toList();
        }

        @CacheTagged(keys = "#ids", tags = "article:#{#key}")
        public Map<Long, Article> byIds(List<Long> ids) {
            return database.articles(ids);
        }

        @CacheTagged("article:#{#result.![id]}")
        public Page<Article> pageWithItemTagsOnly(String section, Pageable pageable) {
            return database.page(section, pageable);
        }
    }

    @BeforeAll
    static void start() {
        node = Node.local().jdbc().beans(Articles.class).start();
        articles = node.bean(Articles.class);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @BeforeEach
    void fillTheCache() {
        database = new Database();
        node.manager().clearAll();
        for (int id = 1; id <= 4; id++) {
            database.save(new Article(id, 1, "world", "title " + id));
        }
        assertFresh();
    }

    @Test
    void everyListIsAHitUntilAWrite() {
        int queries = database.runs();
        reads(articles);
        assertThat(database.runs()).isEqualTo(queries);
    }

    @Test
    void listsPagesAndCountsFollowEachKindOfWrite() {
        articles.save(new Article(5, 1, "world", "a new first title"));
        assertFresh();
        articles.retitle(1, "the very last title, z");
        assertFresh();
        articles.move(2, "sport");
        assertFresh();
        articles.delete(5);
        assertFresh();
    }

    @Test
    void aSearchFindsWhatHasBegunToMatch() {
        assertThat(articles.search("comet")).isEmpty();
        Article retitled = articles.retitle(3, "a comet");
        assertThat(articles.search("comet")).containsExactly(retitled);
    }

    @Test
    void aMoveBySaveReachesWholeListsButNotTheOldSectionsCount() {
        Article moved = articles.save(new Article(1, 1, "sport", "title 1"));
        assertThat(articles.inSection("world")).hasSize(3);
        assertThat(articles.inSection("sport")).containsExactly(moved);
        assertThat(articles.count("world")).isEqualTo(4);
    }

    @Test
    void aPageWithOnlyItsItemsTagsMissesADeleteOnAnEarlierPage() {
        Page<Article> before = articles.pageWithItemTagsOnly("world", PAGES.get(1));
        articles.delete(1);
        assertThat(articles.pageWithItemTagsOnly("world", PAGES.get(1)))
                .isEqualTo(before)
                .isNotEqualTo(database.page("world", PAGES.get(1)));
    }

    /** An instance that is no bean has no proxy, and so reads the database. */
    private static void assertFresh() {
        assertThat(reads(articles)).isEqualTo(reads(new Articles()));
    }

    private static List<Object> reads(Articles from) {
        List<Object> results = new ArrayList<>();
        for (String section : SECTIONS) {
            results.add(from.inSection(section));
            results.add(from.count(section));
            for (Pageable page : PAGES) {
                results.add(from.page(section, page));
                results.add(from.byIds(from.ids(section, page)));
            }
        }
        return results;
    }
}
