package io.tagcache.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.StaleValueException;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Node;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** Verifies services that are transactional as a whole, against a database. */
class VerifiedTransactionsTest {

    private final Node node = Node.local()
            .jdbc()
            .beans(Titles.class, Pages.class)
            .properties("tagcache.verify.rate=1", "tagcache.verify.on-stale=fail")
            .start();
    private final JdbcTemplate database = node.bean(JdbcTemplate.class);
    private final Titles titles = node.bean(Titles.class);
    private final Pages pages = node.bean(Pages.class);

    @Transactional
    static class Titles {
        private final JdbcTemplate database;

        Titles(JdbcTemplate database) {
            this.database = database;
        }

        @CacheTagged("title")
        public String title() {
            return database.queryForObject("select title from article", String.class);
        }

        public void write(String title) {
            database.update("update article set title = ?", title);
        }
    }

    @Transactional
    static class Pages {
        private final Titles titles;

        Pages(Titles titles) {
            this.titles = titles;
        }

        @CacheTagged
        public String page() {
            return "<h1>" + titles.title();
        }

        @EvictTags("title")
        public String rename(String title) {
            titles.write(title);
            return titles.title();
        }
    }

    @BeforeEach
    void fill() {
        database.execute("create table article as select 'old' as title");
        assertThat(pages.page()).isEqualTo("<h1>old");
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void aStaleHitInsideTheMethodsOwnTransactionIsFoundByTheFirstCall() {
        titles.write("new");

        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(pages::page)
                .withMessageContaining("Titles.title");
        assertThat(pages.page()).isEqualTo("<h1>new");
    }

    @Test
    void aDeletedRowIsFoundAlthoughItsExceptionRollsTheTransactionBack() {
        database.update("delete from article");

        assertThatExceptionOfType(StaleValueException.class)
                .isThrownBy(titles::title)
                .withMessageContaining("EmptyResultDataAccessException");
    }

    @Test
    void aWriteThatReadsWhatItIsAboutToEvictIsNotReported() {
        pages.rename("new");

        assertThat(pages.page()).isEqualTo("<h1>new");
    }
}
