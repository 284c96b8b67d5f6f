package io.tagcache.sample.news;

import org.springframework.stereotype.Service;

/** Two boards of bulletins, in one table. The page shows the statements. */
@Service
public class Bulletins {

    public static final String QUERY = "select text from bulletin where board = ? order by id desc limit 2";
    public static final String INSERT = "insert into bulletin (board, text) values (?, ?)";

    private final SlowDatabase database;

    Bulletins(SlowDatabase database) {
        this.database = database;
    }

    /** It has no annotation. tagcache-jdbc sees which board the new row is on, and evicts the lists that asked for that board. */
    public void post(int board, String text) {
        database.sql(INSERT).params(board, text).update();
    }
}
