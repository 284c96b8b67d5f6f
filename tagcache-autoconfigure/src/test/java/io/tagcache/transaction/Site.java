package io.tagcache.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagsEvictedEvent;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.springframework.context.ApplicationListener;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** A database, the node under test, and the node of another caller. On the local store those two are one. */
final class Site implements AutoCloseable {

    enum Store {
        LOCAL,
        NEAR,
        REDIS_ONLY;

        Node.Builder builder() {
            return this == LOCAL
                    ? Node.local()
                    : Node.on(RedisServer.shared()).steady().properties("tagcache.near.enabled=" + (this == NEAR));
        }
    }

    final Table table;
    final Node here;
    final Node there;

    /** The tags of each eviction that the node under test has made. */
    final List<Set<String>> evictions = new CopyOnWriteArrayList<>();

    private final BiFunction<Node, Long, String> reader;

    Site(Table table, Store store, Node.Builder builder, BiFunction<Node, Long, String> reader) {
        this.table = table;
        this.reader = reader;
        // Long, so that a busy machine neither drops a lease nor declares an outage.
        builder.properties("tagcache.redis.timeout=20s", "tagcache.redis.connect-timeout=20s", "tagcache.lock.wait=5m");
        this.here = builder.start();
        this.there = store == Store.LOCAL ? here : builder.start();
        here.context().addApplicationListener(ApplicationListener.forPayload(payload -> {
            if (payload instanceof TagsEvictedEvent event) {
                evictions.add(event.tags());
            }
        }));
    }

    static Site jdbc(Store store, UnaryOperator<Node.Builder> more) {
        Table table = new Table();
        Node.Builder builder =
                store.builder().jdbc().properties(table.properties()).beans(Titles.class, Callbacks.class);
        return new Site(
                table,
                store,
                more.apply(builder),
                (node, id) -> node.bean(Titles.class).title(id));
    }

    /** Returns a new article titled "old", which is in the cache. */
    long cachedArticle() {
        long id = table.insert("old");
        assertThat(reader.apply(here, id)).isEqualTo("old");
        return id;
    }

    /** Reads through the cache as another caller. */
    String seen(long id) {
        here.awaitFills();
        return Background.call(() -> reader.apply(there, id)).join();
    }

    /** Returns the title that another caller is served from the cache, or null. It ends the use of the article. */
    String cached(long id) {
        table.set(id, "not cached");
        String title = seen(id);
        return title.equals("not cached") ? null : title;
    }

    /** Commits a new title and evicts the old one, as another caller. */
    void renameElsewhere(long id, String title) {
        table.set(id, title);
        Background.run(() -> there.manager().evictTags("article:" + id)).join();
    }

    TransactionTemplate transactions(Consumer<TransactionTemplate> settings) {
        TransactionTemplate template = new TransactionTemplate(here.bean(PlatformTransactionManager.class));
        settings.accept(template);
        return template;
    }

    TransactionTemplate propagating(int propagation) {
        return transactions(template -> template.setPropagationBehavior(propagation));
    }

    void commit(Runnable work) {
        commit(propagating(TransactionDefinition.PROPAGATION_REQUIRED), work);
    }

    void rollBack(Runnable work) {
        rollBack(propagating(TransactionDefinition.PROPAGATION_REQUIRED), work);
    }

    static void commit(TransactionTemplate transactions, Runnable work) {
        transactions.executeWithoutResult(status -> work.run());
    }

    static void rollBack(TransactionTemplate transactions, Runnable work) {
        transactions.executeWithoutResult(status -> {
            work.run();
            status.setRollbackOnly();
        });
    }

    @Override
    public void close() {
        here.close();
        there.close();
    }
}
