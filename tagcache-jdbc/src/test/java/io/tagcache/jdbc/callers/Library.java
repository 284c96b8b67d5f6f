package io.tagcache.jdbc.callers;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.springframework.jdbc.core.JdbcTemplate;

/** One node with a table of books, and cached methods that run whatever they are given. */
final class Library implements AutoCloseable {

    final String url = Database.H2.fresh();
    final Node node;
    final JdbcTemplate jdbc;
    final Methods methods;

    Library(UnaryOperator<Node.Builder> settings) {
        Database.direct(url).execute("create table book (id int primary key, title varchar(40))");
        Database.direct(url).update("insert into book select x, 'first' from system_range(1, 100)");
        node = settings.apply(TwoNodes.on(url).beans(Methods.class)).start();
        TwoNodes.settle(node, node);
        jdbc = node.bean(JdbcTemplate.class);
        methods = node.bean(Methods.class);
    }

    static String unique() {
        return UUID.randomUUID().toString();
    }

    static boolean isCached(Supplier<?> call) {
        return call.get().equals(call.get());
    }

    String query(int id) {
        return jdbc.queryForObject("select title from book where id = ?", String.class, id);
    }

    String cached(int id) {
        return methods.inner(id, () -> query(id));
    }

    /** Gives the book a new title, and returns that. */
    String rename(int id) {
        String title = unique();
        jdbc.update("update book set title = ? where id = ?", title, id);
        return title;
    }

    @Override
    public void close() {
        node.close();
    }

    record Book(int id, String title) {}

    static class Methods {

        @CacheTagged(key = "#id", tags = "book #{#id}")
        String inner(int id, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key")
        String outer(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#key")
        CompletableFuture<String> future(String key, Supplier<CompletableFuture<String>> work) {
            return work.get();
        }

        @CacheTagged(key = "#key", ttl = "1h")
        String timed(String key, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged(key = "#book.id")
        String teaser(Book book) {
            return book.title() + unique();
        }

        @CacheTagged(key = "#book.id", tags = "book #{#book.id}")
        String named(Book book) {
            return book.title() + unique();
        }

        @CacheTagged(key = "#book")
        String whole(Book book, Supplier<String> work) {
            return work.get();
        }

        @CacheTagged
        String untagged() {
            return unique();
        }
    }
}
