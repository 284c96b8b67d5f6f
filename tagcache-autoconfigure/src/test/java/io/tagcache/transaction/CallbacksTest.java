package io.tagcache.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.TransactionSystemException;

class CallbacksTest extends OnJdbc {

    CallbacksTest(Site.Store store) {
        super(store);
    }

    @Test
    void callbacksSeeTheEvictionsDone() {
        long id = site.cachedArticle();
        List<String> seen = new ArrayList<>();
        site.commit(() -> {
            for (Place place : Place.values()) {
                place.run(site, () -> seen.add(site.seen(id)));
            }
            titles.rename(id, "new");
        });
        assertThat(seen).containsExactly("new", "new");
    }

    @Test
    void aCallbackThatThrowsSkipsNoEviction() {
        long id = site.cachedArticle();
        assertThatThrownBy(() -> site.commit(() -> {
                    Callbacks.afterCommit(() -> {
                        throw new IllegalStateException("the mail server is down");
                    });
                    titles.rename(id, "new");
                }))
                .hasMessage("the mail server is down");
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void anEvictionJustBeforeTheCommitJoinsTheBatch() {
        long id = site.cachedArticle();
        site.commit(() -> Callbacks.beforeCommit(() -> {
            titles.rename(id, "new");
            assertThat(site.seen(id)).isEqualTo("old");
        }));
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aVetoedCommitLeavesTheThreadOutsideAnyTransaction() {
        long id = site.table.insert("old");
        assertThatThrownBy(() -> site.commit(() -> Callbacks.beforeCommit(() -> {
                    throw new TransactionSystemException("vetoed");
                })))
                .hasMessage("vetoed");
        site.renameElsewhere(id, "new");
        titles.title(id);
        assertThat(site.cached(id)).isEqualTo("new");
    }

    @ParameterizedTest
    @EnumSource
    void aCallbacksEvictionIsImmediate(Place place) {
        long id = site.cachedArticle();
        List<String> seen = new ArrayList<>();
        site.commit(() -> {
            titles.write(id, "new");
            place.run(site, () -> {
                titles.evictAfter(id, () -> {});
                seen.add(site.seen(id));
            });
        });
        assertThat(seen).containsExactly("new");
    }

    @ParameterizedTest
    @EnumSource
    void aCallbackThatJoinsTheEndedTransactionStillEvicts(Place place) {
        long id = site.cachedArticle();
        site.commit(() -> place.run(site, () -> titles.renameAndThen(id, "new", () -> {})));
        assertThat(site.evictions).containsExactly(Set.of("article:" + id));
    }

    @ParameterizedTest
    @EnumSource
    void aCallbackCanWarmWhatTheCommitEvicted(Place place) {
        long loaded = site.cachedArticle();
        long put = site.cachedArticle();
        site.commit(() -> {
            titles.rename(loaded, "new");
            titles.rename(put, "new");
            place.run(site, () -> {
                titles.transactionalTitle(loaded);
                cache.put(put, "new");
            });
        });
        assertThat(List.of(loaded, put)).map(site::cached).containsExactly("new", "new");
    }

    @ParameterizedTest
    @EnumSource
    void aCallbacksNewTransactionHasItsOwnOutcome(Place place) {
        long committed = site.cachedArticle();
        long undone = site.cachedArticle();
        site.commit(() -> place.run(site, () -> {
            Site.commit(site.propagating(PROPAGATION_REQUIRES_NEW), () -> titles.renameAndPut(committed, "new"));
            Site.rollBack(site.propagating(PROPAGATION_REQUIRES_NEW), () -> titles.renameAndPut(undone, "new"));
        }));
        assertThat(List.of(committed, undone)).map(site::cached).containsExactly("new", "old");
    }

    @ParameterizedTest
    @EnumSource
    void aCallbackSharesNothingFromTheSnapshotOfItsConnection(Place place) {
        long id = site.table.insert("old");
        List<String> read = new ArrayList<>();
        Site.commit(
                site.transactions(template -> template.setIsolationLevel(ISOLATION_REPEATABLE_READ)),
                () -> place.run(site, () -> {
                    titles.read(id);
                    site.renameElsewhere(id, "new");
                    read.add(titles.title(id));
                }));
        assertThat(read).containsExactly("old");
        assertThat(site.seen(id)).isEqualTo("new");
    }

    enum Place {
        AFTER_COMMIT,
        EVENT_LISTENER;

        void run(Site site, Runnable action) {
            if (this == AFTER_COMMIT) {
                Callbacks.afterCommit(action);
            } else {
                site.here.bean(Callbacks.class).inListener(action);
            }
        }
    }
}
