package io.tagcache.jdbc.safety;

import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.jdbc.testing.Logs;
import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.testing.Node;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.JdbcTemplate;

/** No write evicts a value that depends on the time or on chance, so it is cached only for a stated time. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class ClockTest extends SharedShop {

    private static final String PUBLISHED = "select id from post where publish_at <= now()";

    @Override
    protected void prepare(Node.Builder builder) {
        direct.batchUpdate(
                "create table post (id int primary key, publish_at timestamp)",
                "insert into post values (1, '2001-01-01 00:00:00')",
                "create view published as " + PUBLISHED);
        builder.beans(Posts.class).properties("tagcache.caches.brief.ttl=1m");
    }

    @Test
    void aQueryThatReadsTheClockOrChanceIsNotCached() {
        for (String sql : List.of(
                PUBLISHED,
                "select id from post where publish_at <= current_timestamp",
                "select id from post where id = 1 and publish_at < CURRENT_DATE",
                "select id, localtimestamp from post",
                "select id from published",
                "select id from post order by " + database.pick("rand()", "random()", "rand()"),
                database.pick(
                        "select random_uuid()",
                        "select id from post where publish_at < 'now'::timestamp",
                        "select id from post where unix_timestamp(publish_at) < unix_timestamp()"),
                database.pick("select current_time", "select age(publish_at) from post", "select utc_timestamp"))) {
            for (int call = 0; call < 3; call++) {
                assertThat(nodes.hits(sql)).as(sql).isFalse();
            }
        }
    }

    @Test
    void oneWarningNamesTheMethodAndItsAdviceWorks() {
        Posts posts = nodes.reader.bean(Posts.class);
        try (Logs logs = new Logs()) {
            assertThat(List.of(posts.frontPage(), posts.frontPage(), posts.frontPage()))
                    .doesNotHaveDuplicates();
            assertThat(logs.warningsWith("frontPage")).singleElement(STRING).contains("ttl");

            soon().until(() -> isCached(posts::withTtl));
            soon().until(() -> isCached(posts::inBriefCache));
            assertThat(logs.warningsWith("withTtl")).isEmpty();
        }

        int before = posts.withTtl();
        nodes.jdbc.update("insert into post values (2, '2001-01-01 00:00:00')");
        assertThat(posts.withTtl()).as("a write still evicts it").isNotEqualTo(before);
    }

    private static boolean isCached(Supplier<Integer> method) {
        int first = method.get();
        return method.get() == first;
    }

    /** Each method returns the number of its run. */
    static class Posts {

        private final JdbcTemplate jdbc;
        private final AtomicInteger runs = new AtomicInteger();

        Posts(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @CacheTagged
        public int frontPage() {
            jdbc.queryForList(PUBLISHED);
            return runs.incrementAndGet();
        }

        @CacheTagged(ttl = "1m")
        public int withTtl() {
            return frontPage();
        }

        @Cacheable("brief")
        public int inBriefCache() {
            return frontPage();
        }
    }
}
