package io.tagcache.transaction;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** A service on JDBC. All its cached methods share the entries of one cache. */
class Titles {

    private final JdbcTemplate jdbc;
    private final AtomicInteger reads = new AtomicInteger();

    Titles(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    public int reads() {
        return reads.get();
    }

    public String read(long id) {
        reads.incrementAndGet();
        return jdbc.queryForObject("select title from article where id = ?", String.class, id);
    }

    public void write(long id, String title) {
        jdbc.update("update article set title = ? where id = ?", title, id);
    }

    @CacheTagged(cache = "titles", key = "#id", tags = "article:#{#id}")
    public String title(long id) {
        return read(id);
    }

    @CacheTagged(cache = "titles", key = "#id", tags = "article:#{#id}")
    public String titleFrom(long id, Supplier<String> body) {
        return body.get();
    }

    @Transactional(readOnly = true)
    @CacheTagged(cache = "titles", key = "#id", tags = "article:#{#id}")
    public String transactionalTitle(long id) {
        return read(id);
    }

    @EvictTags("article:#{#id}")
    public void rename(long id, String title) {
        write(id, title);
    }

    @EvictTags("article:#{#id}")
    public void evictAfter(long id, Runnable body) {
        body.run();
    }

    @Transactional
    @EvictTags("article:#{#id}")
    public void renameAndThen(long id, String title, Runnable rest) {
        write(id, title);
        rest.run();
    }

    @Transactional
    @EvictTags("article:#{#id}")
    public void renameAndFailChecked(long id, String title) throws IOException {
        write(id, title);
        throw new IOException("the feed could not be written");
    }

    @Transactional
    @CacheEvict(cacheNames = "titles", key = "#id")
    public void renameAndEvictKey(long id, String title) {
        write(id, title);
    }

    @Transactional
    @CacheEvict(cacheNames = "titles", key = "#id", beforeInvocation = true)
    public void evictKeyAndRename(long id, String title) {
        write(id, title);
    }

    @Transactional
    @CachePut(cacheNames = "titles", key = "#id")
    @CacheTagged("article:#{#id}")
    public String renameAndPut(long id, String title) {
        write(id, title);
        return title;
    }
}
