package io.tagcache.transaction;

import static io.tagcache.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.r2dbc.h2.H2ConnectionConfiguration;
import io.r2dbc.h2.H2ConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import io.tagcache.testing.Node;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Tests of {@link ReactiveTitles} on each store. */
@ParameterizedClass
@EnumSource(Site.Store.class)
abstract class OnR2dbc {

    private static final Map<Site.Store, Site> sites = new EnumMap<>(Site.Store.class);

    final Site site;
    final ReactiveTitles titles;

    OnR2dbc(Site.Store store) {
        site = sites.computeIfAbsent(store, unused -> site(store, store.builder()));
        titles = site.here.bean(ReactiveTitles.class);
    }

    static Site site(Site.Store store, Node.Builder builder) {
        Table table = new Table();
        builder.autoConfigure("Transaction")
                .bean(ConnectionFactory.class, connectionsTo(table))
                .beans(ReactiveTitles.class, Managers.class);
        return new Site(
                table,
                store,
                builder,
                (node, id) -> node.bean(ReactiveTitles.class).title(id).block(PATIENCE));
    }

    @AfterAll
    static void stop() {
        sites.values().forEach(Site::close);
        sites.clear();
    }

    private static ConnectionFactory connectionsTo(Table table) {
        return new H2ConnectionFactory(H2ConnectionConfiguration.builder()
                .inMemory(table.name)
                .username("sa")
                .password("")
                .build());
    }

    TransactionalOperator of(String manager, Consumer<DefaultTransactionDefinition> settings) {
        DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
        settings.accept(definition);
        return TransactionalOperator.create(
                manager.equals("undeclared")
                        ? new R2dbcTransactionManager(site.here.bean(ConnectionFactory.class))
                        : site.here.context().getBean(manager, ReactiveTransactionManager.class),
                definition);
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
        return transactions
                .execute(status -> inTurn(steps).doOnSuccess(done -> status.setRollbackOnly()))
                .then();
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
        return TransactionSynchronizationManager.forCurrentTransaction()
                .doOnNext(current -> current.registerSynchronization(new TransactionSynchronization() {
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
                protected Mono<Void> doCommit(
                        TransactionSynchronizationManager current, GenericReactiveTransaction status) {
                    return super.doCommit(current, status)
                            .then(Mono.error(new DataAccessResourceFailureException("connection reset")));
                }
            };
        }
    }
}
