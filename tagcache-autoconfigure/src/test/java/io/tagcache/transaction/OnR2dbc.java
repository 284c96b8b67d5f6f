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
import reactor.core.Disposable;
import reactor.core.scheduler.Schedulers;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.h2.H2ConnectionFactory;
import io.r2dbc.h2.H2ConnectionConfiguration;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;

/** Tests of {@link ReactiveTitles} on one store. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnR2dbc {

    final Site site;
    final ReactiveTitles titles;

    OnR2dbc(Site.Store store) {
        Table table = new Table();
        Node.Builder builder = store.builder().autoConfigure("Transaction")
                .bean(ConnectionFactory.class, connectionsTo(table))
                .beans(ReactiveTitles.class, Managers.class);
        site = new Site(table, store, builder, (node, id) -> node.bean(ReactiveTitles.class).title(id).block(PATIENCE));
        titles = site.here.bean(ReactiveTitles.class);
    }

    @AfterAll
    void stop() {
        site.close();
    }

    private static ConnectionFactory connectionsTo(Table table) {
        return new H2ConnectionFactory(H2ConnectionConfiguration.builder().inMemory(table.name).username("sa").password("").build());
    }

    TransactionalOperator of(String manager, Consumer<DefaultTransactionDefinition> settings) {
        DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
        settings.accept(definition);
        return TransactionalOperator.create(manager.equals("undeclared")
                ? new R2dbcTransactionManager(site.here.bean(ConnectionFactory.class))
                : site.here.context().getBean(manager, ReactiveTransactionManager.class), definition);
    }

    TransactionalOperator of(String manager) {
        return of(manager, definition -> {});
    }

    TransactionalOperator propagating(int propagation) {
        return of("plain", definition -> definition.setPropagationBehavior(propagation));
    }

    void commit(Mono<?>... steps) {
        committed(of("plain"), steps).block(PATIENCE);
    }

    void rollBack(Mono<?>... steps) {
        rolledBack(of("plain"), steps).block(PATIENCE);
    }

    static Mono<Void> committed(TransactionalOperator transactions, Mono<?>... steps) {
        return transactions.transactional(inTurn(steps));
    }

    static Mono<Void> rolledBack(TransactionalOperator transactions, Mono<?>... steps) {
        return transactions.execute(status -> inTurn(steps).doOnSuccess(done -> status.setRollbackOnly())).then();
    }

    /** Each step runs on a thread that must not block, and not on the one that began the transaction. */
    private static Mono<Void> inTurn(Mono<?>... steps) {
        Mono<Void> all = Mono.empty();
        for (Mono<?> step : steps) {
            all = all.then(step.subscribeOn(Schedulers.parallel())).then();
        }
        return all;
    }

    static Mono<?> blocking(Runnable step) {
        return Mono.fromRunnable(step).subscribeOn(Schedulers.boundedElastic());
    }

    Mono<?> sees(long id, String title) {
        return titles.title(id).single().doOnNext(seen -> assertThat(seen).isEqualTo(title));
    }

    Mono<?> othersSee(long id, String title) {
        return blocking(() -> assertThat(site.seen(id)).isEqualTo(title));
    }

    Mono<?> writeAndLoad(long id) {
        return titles.write(id, "uncommitted").then(sees(id, "uncommitted"));
    }

    static Mono<?> afterCommit(Mono<?> callback) {
        return TransactionSynchronizationManager.forCurrentTransaction().doOnNext(current -> current.registerSynchronization(new TransactionSynchronization() {
            @Override
            public Mono<Void> afterCommit() {
                return callback.then();
            }
        }));
    }

    static class Managers {

        @Bean
        @Primary
        ReactiveTransactionManager plain(ConnectionFactory connections) {
            return new R2dbcTransactionManager(connections);
        }

        @Bean
        ReactiveTransactionManager other() {
            return new R2dbcTransactionManager(connectionsTo(new Table()));
        }

        @Bean
        @SuppressWarnings("serial")
        ReactiveTransactionManager losesTheReply(ConnectionFactory connections) {
            return new R2dbcTransactionManager(connections) {
                @Override
                protected Mono<Void> doCommit(TransactionSynchronizationManager current, GenericReactiveTransaction status) {
                    return super.doCommit(current, status).then(Mono.error(new DataAccessResourceFailureException("connection reset")));
                }
            };
        }
    }
}
