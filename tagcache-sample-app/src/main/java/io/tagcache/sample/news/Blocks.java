package io.tagcache.sample.news;

import io.tagcache.annotation.CacheTagged;
import java.util.List;
import org.springframework.stereotype.Service;

/** The five kinds of block on the page. Each gets its tags in another way. */
@Service
public class Blocks {

    private final SlowDatabase database;
    private final Articles articles;
    private final Authors authors;

    Blocks(SlowDatabase database, Articles articles, Authors authors) {
        this.database = database;
        this.articles = articles;
        this.authors = authors;
    }

    /** A tag from an argument. */
    @CacheTagged("author:#{#id}")
    public AuthorBox authorBox(long id) {
        return database.sql("""
                        select id, name, beat, (select count(*) from article where author_id = author.id) as stories
                        from author where id = ?""")
                .param(id)
                .query(AuthorBox.class)
                .optional()
                .orElseThrow(() -> new NotFoundException("author", id));
    }

    /** Tags from the result: one for each article in the list. */
    @CacheTagged("article:#{#result.![id]}")
    public List<Teaser> frontPage() {
        return database.sql("select id, section, headline from article order by id limit 5")
                .query(Teaser.class)
                .list();
    }

    /** No tags of its own. It inherits those of the cached methods that it calls, whether they hit or miss. */
    @CacheTagged
    public Story story(long id) {
        Article article = articles.article(id);
        return new Story(article, authors.author(article.authorId()));
    }

    /** A join has the tags of both its tables. Nothing evicts it as readers come, so it expires soon instead. */
    @CacheTagged(
            tags = {"most-read", "article:#{#result.![id]}", "author:#{#result.![authorId]}"},
            ttl = "10m")
    public List<Ranked> mostRead() {
        return database.sql("""
                        select article.id, headline, readers, author_id, name as author
                        from article join author on author.id = author_id
                        order by readers desc limit 3""").query(Ranked.class).list();
    }

    /** No tags are written at all. They are derived from the query, so a post on another board leaves this list cached. */
    @CacheTagged
    public List<String> bulletins(int board) {
        return database.sql(Bulletins.QUERY).param(board).query(String.class).list();
    }

    public record AuthorBox(long id, String name, String beat, int stories) {}

    public record Teaser(long id, String section, String headline) {}

    public record Story(Article article, Author author) {}

    public record Ranked(long id, String headline, int readers, long authorId, String author) {}
}
