package io.tagcache.sample.news;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Articles {

    private final SlowDatabase database;

    Articles(SlowDatabase database) {
        this.database = database;
    }

    @CacheTagged("article:#{#id}")
    public Article article(long id) {
        return database.sql("select id, author_id, section, headline, body from article where id = ?")
                .param(id)
                .query(Article.class)
                .optional()
                .orElseThrow(() -> new NotFoundException("article", id));
    }

    /** It names what it changed, and need not know which blocks show that. The eviction follows the commit. */
    @Transactional
    @EvictTags("article:#{#id}")
    public void changeHeadline(long id, String headline) {
        int changed = database.sql("update article set headline = ? where id = ?")
                .params(headline, id)
                .update();
        if (changed == 0) {
            throw new NotFoundException("article", id);
        }
    }
}
