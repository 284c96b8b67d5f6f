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
import reactor.core.publisher.Mono;
import reactor.core.publisher.Flux;
import io.r2dbc.spi.ConnectionFactory;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.CacheEvict;

/** A service on R2DBC. */
class ReactiveTitles {

    private final DatabaseClient database;

    ReactiveTitles(ConnectionFactory connections) {
        this.database = DatabaseClient.create(connections);
    }

    public Mono<String> read(long id) {
        return database.sql("select title from article where id = :id").bind("id", id).map(row -> row.get(0, String.class)).one();
    }

    /** H2's driver ignores the isolation level that a transaction asks for. */
    public Mono<Void> readRepeatably() {
        return database.sql("set session characteristics as transaction isolation level repeatable read").then();
    }

    public Mono<Void> write(long id, String title) {
        return database.sql("update article set title = :title where id = :id").bind("title", title).bind("id", id).then();
    }

    @CacheTagged(cache = "titles", key = "#id", tags = "article:#{#id}")
    public Mono<String> title(long id) {
        return read(id);
    }

    @CacheTagged(cache = "titles", key = "#id", tags = "article:#{#id}")
    public Mono<String> titleFrom(long id, Mono<String> body) {
        return body;
    }

    @CacheTagged(cache = "titles", key = "#id", tags = "article:#{#id}", refreshAfter = "1ms")
    public Mono<String> refreshedTitle(long id, Consumer<String> onRead) {
        return read(id).doOnNext(onRead);
    }

    @Transactional(readOnly = true)
    @CacheTagged(cache = "titles", key = "#id", tags = "article:#{#id}")
    public Mono<String> transactionalTitle(long id) {
        return read(id);
    }

    @EvictTags("article:#{#id}")
    public Mono<Void> evictAfter(long id, Mono<?> body) {
        return body.then();
    }

    @Transactional
    @EvictTags("article:#{#id}")
    public Mono<Void> rename(long id, String title) {
        return write(id, title);
    }

    @Transactional
    @CacheEvict(cacheNames = "titles", key = "#id")
    public Mono<Void> renameAndEvictKey(long id, String title) {
        return write(id, title);
    }

    @Transactional
    @CachePut(cacheNames = "titles", key = "#id")
    public Mono<String> renameAndPut(long id, String title) {
        return write(id, title).thenReturn(title);
    }
}
