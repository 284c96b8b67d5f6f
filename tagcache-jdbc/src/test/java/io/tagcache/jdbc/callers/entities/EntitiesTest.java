package io.tagcache.jdbc.callers.entities;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

class EntitiesTest {

    private static final int MANY = 16_000;

    private static Node node;

    private final Articles articles = node.bean(Articles.class);

    @BeforeAll
    static void start() {
        String url = Database.H2.fresh();
        Database.direct(url).execute("create table article (number bigint primary key, title varchar(40))");
        Database.direct(url).update("insert into article select x, 'first' from system_range(1, ?)", MANY);
        node = TwoNodes.on(url)
                .jpa()
                .beans(Articles.class)
                .properties("spring.jpa.hibernate.ddl-auto=none")
                .start();
        TwoNodes.settle(node, node);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private void withLoaded(int count, Consumer<List<Article>> work) {
        node.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            work.accept(articles.upTo(count));
            status.setRollbackOnly();
        });
    }

    @Test
    void aHitForEachEntityOfALargeTransactionLooksAtEachOnlyAFewTimes() {
        for (int number = 1; number <= MANY; number++) {
            articles.title(number);
        }
        withLoaded(MANY, loaded -> {
            long before = Article.LOOKS.get();

            loaded.forEach(article -> articles.title(article.getNumber()));
            assertThat(Article.LOOKS.get() - before).isLessThan(5L * MANY);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {10, MANY})
    void aTransactionSeesItsUnflushedChangeAndSharesItWithNobody(int count) {
        articles.title(7);
        withLoaded(count, loaded -> {
            assertThat(articles.title(7)).isEqualTo("first");
            loaded.get(6).setTitle("changed");
            assertThat(articles.title(7)).isEqualTo("changed");
        });

        assertThat(articles.title(7)).isEqualTo("first");
    }

    @Test
    void aSmallTransactionStillGetsHits() {
        articles.title(8);
        var hits = ((DefaultTagCache) node.cache("titles")).core().counters().nearHits();
        long before = hits.sum();

        withLoaded(10, loaded -> articles.title(8));

        assertThat(hits.sum()).isEqualTo(before + 1);
    }

    @Test
    void aResultThatHoldsAnEntityOfWhichTheKeyHasOnlyTheIdIsFresh() {
        articles.teaser(articles.upTo(1).get(0));

        node.bean(JdbcTemplate.class).update("update article set title = 'edited' where number = 1");

        assertThat(articles.teaser(articles.upTo(1).get(0)).article().getTitle())
                .isEqualTo("edited");
    }

    record Teaser(Article article) {}

    static class Articles {

        @PersistenceContext
        private EntityManager entities;

        List<Article> upTo(int count) {
            return entities.createQuery("from Article where number <= :count order by number", Article.class)
                    .setParameter("count", count)
                    .getResultList();
        }

        @CacheTagged(cache = "titles", key = "#number")
        String title(long number) {
            return entities.find(Article.class, number).getTitle();
        }

        @CacheTagged(key = "#article.number")
        Teaser teaser(Article article) {
            return new Teaser(article);
        }
    }
}
