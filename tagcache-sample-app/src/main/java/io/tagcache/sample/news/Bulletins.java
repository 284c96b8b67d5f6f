package io.tagcache.sample.news;

import org.springframework.stereotype.Service;

@Service
public class Bulletins {

    private final SlowDatabase database;

    Bulletins(SlowDatabase database) {
        this.database = database;
    }

    /** It has no annotation. tagcache-jdbc sees which row the update changes, and evicts the blocks that read it. */
    public void post(String text) {
        database.sql("update bulletin set text = ? where id = 1").param(text).update();
    }
}
