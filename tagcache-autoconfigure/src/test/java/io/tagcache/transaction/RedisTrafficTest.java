package io.tagcache.transaction;

import static io.tagcache.testing.Waiting.await;
import static io.tagcache.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_UNCOMMITTED;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import io.tagcache.TagCacheManager;
import io.tagcache.TagsEvictedEvent;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;

/** What a transaction asks of Redis, and what becomes of it when Redis does not answer. */
class RedisTrafficTest {

    @Test
    void hitsAndDeferredEvictionsSendNothing() {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Site site = Site.jdbc(Site.Store.NEAR, builder -> builder.via(proxy).properties("tagcache.near.lease=10s"))) {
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

    @ParameterizedTest
    @EnumSource(names = {"NEAR", "REDIS_ONLY"})
    void aCommitStandsIfRedisFailsBeforeItsEvictionWhichIsReplayed(Site.Store store) {
        try (TcpProxy proxy = TcpProxy.to(RedisServer.shared());
                Site site = Site.jdbc(store, builder -> builder.via(proxy))) {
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
            await().until(() -> site.here.cache("titles").get(witness) != null && site.there.cache("titles").get(witness) != null);
            await().untilAsserted(() -> assertThat(List.of(evicted, put)).map(site::seen).containsOnly("new"));
        }
    }
}
