package io.tagcache.transaction;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What the cache's part in a transaction has to do with its pool of connections. */
class PoolTest {

    private static final int POOL = 10;

    private static Node.Builder builder(Table table, boolean jpa) {
        Node.Builder builder = Node.on(RedisServer.shared())
                .steady()
                .properties(table.properties())
                .properties("spring.datasource.hikari.maximum-pool-size=" + POOL)
                .beans(Titles.class, Callbacks.class);
        return jpa ? builder.jpa().properties("spring.jpa.hibernate.ddl-auto=none") : builder.jdbc();
    }

    private static TransactionTemplate transactions(Node node) {
        return new TransactionTemplate(node.bean(PlatformTransactionManager.class));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void commitsThatWaitForAPausedNodeHoldNoConnectionUnlessACallbackFollows(boolean jpa) {
        Table table = new Table();
        Node.Builder builder = builder(table, jpa);
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Node here = builder.start();
                Node paused = builder.via(proxy).start()) {
            Titles titles = here.bean(Titles.class);
            List<Long> ids =
                    Stream.generate(() -> table.insert("old")).limit(POOL + 3).toList();
            ids.forEach(paused.bean(Titles.class)::title);
            List<String> readByListener = new CopyOnWriteArrayList<>();
            here.context()
                    .addApplicationListener(
                            ApplicationListener.forPayload(event -> readByListener.add(titles.read(ids.get(0)))));
            CompletableFuture<String> seenByCallback = new CompletableFuture<>();

            Gate acknowledgement = proxy.holdRequest(request -> true);
            acknowledgement.awaitReached();
            List<Background<Object>> writers = ids.stream()
                    .map(id -> Background.run(() -> Site.commit(transactions(here), () -> {
                        titles.rename(id, "new");
                        if (id.equals(ids.get(0))) {
                            Callbacks.afterCommit(() -> seenByCallback.complete(titles.title(id)));
                        }
                    })))
                    .toList();

            await().until(() -> ids.stream().map(table::title).allMatch("new"::equals));
            await().until(() ->
                    here.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections() == 1);
            assertThat(here.bean(JdbcTemplate.class).queryForObject("select 1", Integer.class))
                    .isOne();
            assertThat(writers).noneMatch(Background::isDone);
            assertThat(seenByCallback).isNotDone();
            acknowledgement.open();
            writers.forEach(Background::join);

            assertThat(seenByCallback).isCompletedWithValue("new");
            assertThat(readByListener).hasSameSizeAs(ids);
            assertThat(ids).map(paused.bean(Titles.class)::title).containsOnly("new");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingIsSharedThatWasReadOnAPoolThatReadsUncommittedData(boolean jpa) {
        Table table = new Table();
        try (Node node = builder(table, jpa)
                .properties("spring.datasource.hikari.transaction-isolation=TRANSACTION_READ_UNCOMMITTED")
                .start()) {
            Titles titles = node.bean(Titles.class);
            long around = table.insert("old");
            long inside = table.insert("old");
            long outside = table.insert("old");

            Site.rollBack(transactions(node), () -> {
                titles.write(around, "undone");
                titles.write(outside, "undone");
                titles.write(inside, "undone");
                Background.run(() -> {
                            Site.commit(
                                    transactions(node),
                                    () -> assertThat(titles.title(around)).isEqualTo("undone"));
                            assertThat(titles.transactionalTitle(inside)).isEqualTo("undone");
                            assertThat(titles.title(outside)).isEqualTo("undone");
                        })
                        .join();
            });

            assertThat(List.of(around, inside, outside)).map(titles::title).containsOnly("old");
        }
    }

    @Test
    void aPoolIsAskedForItsLevelOnce() {
        Table table = new Table();
        AtomicInteger asked = new AtomicInteger();
        DataSource counting = new DelegatingDataSource(table.newDataSource()) {
            @Override
            public Connection getConnection() throws SQLException {
                ProxyFactory proxy = new ProxyFactory(Connection.class, (MethodInterceptor) call -> {
                    if (call.getMethod().getName().equals("getTransactionIsolation")) {
                        asked.incrementAndGet();
                    }
                    return call.proceed();
                });
                proxy.setTarget(super.getConnection());
                return (Connection) proxy.getProxy();
            }
        };
        try (Node node = builder(table, false).bean(DataSource.class, counting).start()) {
            Titles titles = node.bean(Titles.class);
            List<Long> ids = Stream.generate(() -> table.insert("old")).limit(5).toList();

            ids.forEach(titles::transactionalTitle);
            ids.forEach(titles::transactionalTitle);

            assertThat(asked).hasValue(1);
            assertThat(titles.reads()).isEqualTo(ids.size());
        }
    }

    @Test
    void hibernateFlushesWhileTheIntentIsOnItsWayAndCommitsOnlyOnceItIsRecorded() {
        Table table = new Table();
        long id = table.insert("old");
        JdbcTemplate dirty = new JdbcTemplate(new DriverManagerDataSource(
                table.url + ";INIT=set session characteristics as transaction isolation level read uncommitted",
                "sa",
                ""));
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Node node = builder(table, true).via(proxy).start()) {
            EntityManager entities =
                    SharedEntityManagerCreator.createSharedEntityManager(node.bean(EntityManagerFactory.class));
            Gate intent = proxy.holdRequest(request -> request.contains("article:" + id));
            Background<Object> writer = Background.run(() -> Site.commit(transactions(node), () -> {
                entities.find(Article.class, id).title = "new";
                node.manager().evictTags("article:" + id);
            }));

            intent.awaitReached();
            await().until(() -> "new".equals(dirty.queryForObject("select title from article", String.class)));
            writer.nextWait();
            assertThat(table.title(id)).isEqualTo("old");
            intent.open();
            writer.join();

            assertThat(table.title(id)).isEqualTo("new");
        }
    }
}
