package io.tagcache.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;

import io.tagcache.TagCacheManager;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import jakarta.annotation.PostConstruct;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** Transaction managers that the application declares, or makes for itself. */
class ManagersTest {

    private static Site site;
    private static Titles titles;

    @BeforeAll
    static void start() {
        site = Site.jdbc(Site.Store.LOCAL, builder -> builder.beans(Managers.class));
        titles = site.here.bean(Titles.class);
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "lazy", "proxied", "scoped", "unsynchronized"})
    void aDeclaredManagersTransactionSharesAtItsCommit(String manager) {
        long changed = site.cachedArticle();
        long loaded = site.table.insert("old");
        Site.commit(of(manager), () -> {
            titles.rename(changed, "new");
            titles.title(loaded);
            assertThat(site.seen(changed)).isEqualTo("old");
            assertThat(Background.call(() -> site.here.cache("titles").get(loaded))
                            .join())
                    .isNull();
        });
        assertThat(site.seen(changed)).isEqualTo("new");
        assertThat(site.cached(loaded)).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "unsynchronized", "undeclared"})
    void whatIsUndoneIsNotShared(String manager) {
        long rolledBack = site.table.insert("old");
        long nested = site.table.insert("old");
        Site.rollBack(of(manager), () -> writeAndLoad(rolledBack));
        Site.commit(of(manager), () -> Site.rollBack(of(manager, PROPAGATION_NESTED), () -> writeAndLoad(nested)));
        assertThat(List.of(rolledBack, nested)).map(site::seen).containsOnly("old");
    }

    @Test
    void withoutSynchronizationAnEvictionOutsideTheTransactionIsNotLost() {
        long id = site.cachedArticle();
        Site.rollBack(
                of("unsynchronized"),
                () -> Site.commit(of("unsynchronized", PROPAGATION_NOT_SUPPORTED), () -> titles.rename(id, "new")));
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aManagerThatIsNoBeanEvictsAfterItsCommitAndSharesNoOldSnapshot() {
        long changed = site.cachedArticle();
        long outdated = site.table.insert("old");
        TransactionTemplate transactions = of("undeclared");
        transactions.setIsolationLevel(ISOLATION_REPEATABLE_READ);
        Site.commit(transactions, () -> {
            titles.read(outdated);
            site.renameElsewhere(outdated, "new");
            assertThat(titles.title(outdated)).isEqualTo("old");
            titles.rename(changed, "new");
            assertThat(site.seen(changed)).isEqualTo("old");
        });
        assertThat(List.of(changed, outdated)).map(site::seen).containsOnly("new");
    }

    @Test
    void aValueBuiltFromALoadOfUnknownAgeIsNotShared() {
        long id = site.table.insert("old");
        var pages = site.here.cache("pages");

        pages.get(id, () -> of("undeclared").execute(status -> titles.title(id)));

        assertThat(pages.get(id)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"unknown", "translated", "undeclared translated"})
    void aCommitWhoseReplyIsLostEvictsAndSharesNothing(String manager) {
        long changed = site.cachedArticle();
        long loaded = site.table.insert("old");
        assertThatThrownBy(() -> Site.commit(of(manager), () -> {
                    titles.rename(changed, "new");
                    titles.title(loaded);
                }))
                .hasMessage("connection reset");
        assertThat(site.seen(changed)).isEqualTo("new");
        assertThat(site.cached(loaded)).isNull();
    }

    @Test
    void anotherManagersCommitSharesNothingOfTheTransactionAroundIt() {
        long loaded = site.table.insert("old");
        long put = site.table.insert("old");
        long inListener = site.table.insert("old");
        long whileSuspended = site.table.insert("old");
        site.rollBack(() -> Site.commit(of("other"), () -> {
            writeAndLoad(loaded);
            titles.renameAndPut(put, "uncommitted");
            Site.commit(of("other", PROPAGATION_NOT_SUPPORTED), () -> writeAndLoad(whileSuspended));
            Callbacks.afterCommit(() -> writeAndLoad(inListener));
        }));
        assertThat(List.of(loaded, put, inListener, whileSuspended))
                .map(site::seen)
                .containsOnly("old");
    }

    @Test
    void anotherManagersEvictionsAndLoadsFollowTheTransactionAroundIt() {
        long changed = site.cachedArticle();
        long loaded = site.table.insert("old");
        site.commit(() -> {
            Site.commit(of("other"), () -> {
                titles.rename(changed, "new");
                titles.title(loaded);
            });
            assertThat(site.seen(changed)).isEqualTo("old");
            Site.commit(of("other"), () -> assertThat(titles.title(changed)).isEqualTo("new"));
        });
        assertThat(site.seen(changed)).isEqualTo("new");
        assertThat(site.cached(loaded)).isEqualTo("old");
    }

    @Test
    void anotherManagersLoadIsAsOldAsTheTransactionAroundIt() {
        long id = site.table.insert("old");
        Site.commit(site.transactions(template -> template.setIsolationLevel(ISOLATION_REPEATABLE_READ)), () -> {
            titles.read(id);
            site.renameElsewhere(id, "new");
            Site.commit(of("other"), () -> assertThat(titles.title(id)).isEqualTo("old"));
        });
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aSavepointIsUndoneFromInsideAnotherManagersTransaction() {
        long id = site.table.insert("old");
        site.transactions(template -> {}).executeWithoutResult(status -> {
            Object savepoint = status.createSavepoint();
            writeAndLoad(id);
            Site.commit(of("other"), () -> status.rollbackToSavepoint(savepoint));
        });
        assertThat(site.seen(id)).isEqualTo("old");
    }

    @Test
    void aWriteBeyondWhatATransactionKeepsStillEvicts() {
        long id = site.cachedArticle();
        byte[] large = new byte[8 << 20];
        site.commit(() -> {
            IntStream.range(0, 8).forEach(key -> site.here.cache("large").put(key, large));
            titles.renameAndPut(id, "new");
            site.here.cache("large").clear();
        });
        assertThat(site.cached(id)).isNull();
    }

    @Test
    void aTransactionDuringStartUpIsLikeAnyOther() {
        Table table = new Table();
        long id = table.insert("old");
        try (Node node = Node.local()
                .jdbc()
                .properties(table.properties())
                .beans(Titles.class, WarmUp.class)
                .bean(Long.class, id)
                .start()) {
            table.set(id, "not cached");
            assertThat(node.bean(Titles.class).title(id)).isEqualTo("old");
        }
    }

    private static void writeAndLoad(long id) {
        titles.write(id, "uncommitted");
        assertThat(titles.title(id)).isEqualTo("uncommitted");
    }

    private static TransactionTemplate of(String manager) {
        return of(manager, PROPAGATION_REQUIRED);
    }

    private static TransactionTemplate of(String manager, int propagation) {
        DataSource data = site.here.bean(DataSource.class);
        TransactionTemplate template = new TransactionTemplate(
                switch (manager) {
                    case "undeclared" -> new JdbcTransactionManager(data);
                    case "undeclared translated" -> new Managers().translated(data);
                    default -> site.here.context().getBean(manager, PlatformTransactionManager.class);
                });
        template.setPropagationBehavior(propagation);
        return template;
    }

    static class WarmUp {

        private final Runnable work;

        WarmUp(Titles titles, TransactionTemplate transactions, TagCacheManager caches, Long id) {
            work = () -> {
                Site.rollBack(transactions, () -> titles.renameAndPut(id, "uncommitted"));
                Site.commit(transactions, () -> titles.title(id));
            };
        }

        @PostConstruct
        void run() {
            work.run();
        }
    }

    static class Managers {

        @Bean
        @Primary
        PlatformTransactionManager plain(DataSource data) {
            return new JdbcTransactionManager(data);
        }

        @Bean
        @Lazy
        PlatformTransactionManager lazy(DataSource data) {
            return new JdbcTransactionManager(data);
        }

        @Bean
        PlatformTransactionManager proxied(DataSource data) {
            return (PlatformTransactionManager) new ProxyFactory(new JdbcTransactionManager(data)).getProxy();
        }

        @Bean
        @Scope(proxyMode = ScopedProxyMode.INTERFACES)
        JdbcTransactionManager scoped(DataSource data) {
            return new JdbcTransactionManager(data);
        }

        @Bean
        PlatformTransactionManager unsynchronized(DataSource data) {
            JdbcTransactionManager manager = new JdbcTransactionManager(data);
            manager.setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
            return manager;
        }

        @Bean
        PlatformTransactionManager other() {
            return new JdbcTransactionManager(new Table().newDataSource());
        }

        @Bean
        PlatformTransactionManager unknown(DataSource data) {
            return failingAfterCommit(data, new TransactionSystemException("connection reset"));
        }

        /** Boot's manager translates the driver's exception like this, and Spring then reports a rollback. */
        @Bean
        PlatformTransactionManager translated(DataSource data) {
            return failingAfterCommit(data, new DataAccessResourceFailureException("connection reset"));
        }

        @SuppressWarnings("serial")
        private static PlatformTransactionManager failingAfterCommit(DataSource data, RuntimeException failure) {
            return new JdbcTransactionManager(data) {
                @Override
                protected void doCommit(DefaultTransactionStatus status) {
                    super.doCommit(status);
                    throw failure;
                }
            };
        }
    }
}
