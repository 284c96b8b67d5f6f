package io.tagcache.sample.news;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Authors {

    private final SlowDatabase database;

    Authors(SlowDatabase database) {
        this.database = database;
    }

    @CacheTagged("author:#{#id}")
    public Author author(long id) {
        return database.sql("select id, name from author where id = ?")
                .param(id)
                .query(Author.class)
                .optional()
                .orElseThrow(() -> new NotFoundException("author", id));
    }

    /** One tag reaches the author's box, the bylines of all their stories, and the most read list. */
    @Transactional
    @EvictTags("author:#{#id}")
    public void rename(long id, String name) {
        int changed = database.sql("update author set name = ? where id = ?")
                .params(name, id)
                .update();
        if (changed == 0) {
            throw new NotFoundException("author", id);
        }
    }
}
