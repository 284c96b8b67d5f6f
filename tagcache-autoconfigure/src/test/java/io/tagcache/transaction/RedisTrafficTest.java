package io.tagcache.transaction;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a transaction asks of Redis, and what becomes of it when Redis does not answer. */
class RedisTrafficTest {

    @Test
    void hitsAndDeferredEvictionsWaitForNothing() {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Site site = Site.jdbc(
                        Site.Store.NEAR, builder -> builder.via(proxy).properties("tagcache.near.lease=10s"))) {
            Titles titles = site.here.bean(Titles.class);
            long shared = site.cachedArticle();
            long own = site.table.insert("old");
            site.rollBack(() -> {
                titles.title(own);
                int reads = titles.reads();
                proxy.blackHole();
                titles.evictAfter(0, () -> {});
                assertThat(List.of(titles.title(shared), titles.title(own))).containsOnly("old");
                assertThat(titles.reads()).isEqualTo(reads);
                proxy.restore();
                proxy.cut();
            });
        }
    }

    @Test
    void aReactiveCommitCompletesAfterItsEvictionWithoutBlocking() {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Site site = OnR2dbc.site(Site.Store.NEAR, Node.on(proxy))) {
            long id = site.cachedArticle();
            Gate eviction = proxy.holdRequest(request -> request.contains("\r\nevict\r\n"));
            CompletableFuture<Void> committed =
                    site.here.bean(ReactiveTitles.class).rename(id, "new").toFuture();
            eviction.awaitReached();
            assertThat(site.table.title(id)).isEqualTo("new");
            assertThat(committed).isNotDone();
            eviction.open();
            committed.join();
            assertThat(site.seen(id)).isEqualTo("new");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"NEAR", "REDIS_ONLY"})
    void aCommitStandsIfRedisFailsBeforeItsEvictionWhichIsReplayed(Site.Store store) {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Site site = Site.jdbc(store, builder -> builder.via(proxy).properties("tagcache.near.lease=1s"))) {
            Titles titles = site.here.bean(Titles.class);
            long evicted = site.cachedArticle();
            long put = site.cachedArticle();
            long witness = site.cachedArticle();
            site.commit(() -> {
                titles.rename(evicted, "new");
                titles.renameAndPut(put, "new");
                proxy.refuse();
            });
            assertThat(List.of(evicted, put)).map(titles::title).containsOnly("new");

            proxy.restore();
            // Once both are served the witness again, they are back on the same entries as before.
            await().until(() -> site.here.cache("titles").get(witness) != null
                    && site.there.cache("titles").get(witness) != null);
            await().untilAsserted(() ->
                    assertThat(List.of(evicted, put)).map(site::seen).containsOnly("new"));
        }
    }

    @Test
    void aCommitDoesNotWaitForTheFillsOfItsLoads() {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Site site = Site.jdbc(Site.Store.NEAR, builder -> builder.via(proxy))) {
            Titles titles = site.here.bean(Titles.class);
            long id = site.table.insert("slow to arrive");
            Gate fill = proxy.holdRequest(request -> request.contains("slow to arrive"));

            site.commit(() -> titles.title(id));
            fill.awaitReached();

            assertThat(titles.title(id)).isEqualTo("slow to arrive");
            assertThat(titles.reads()).isOne();
            fill.open();
            assertThat(site.cached(id)).isEqualTo("slow to arrive");
        }
    }
}
