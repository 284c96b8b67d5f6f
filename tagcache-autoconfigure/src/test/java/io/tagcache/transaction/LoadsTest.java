package io.tagcache.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_UNCOMMITTED;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;

import io.tagcache.EntryOptions;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class LoadsTest extends OnJdbc {

    LoadsTest(Site.Store store) {
        super(store);
    }

    @Test
    void aLoadServesItsTransactionAtOnceAndOthersAfterTheCommit() {
        long id = site.table.insert("old");
        site.commit(() -> {
            titles.write(id, "new");
            int reads = titles.reads();
            assertThat(List.of(titles.title(id), titles.title(id))).containsOnly("new");
            assertThat(titles.reads()).isEqualTo(reads + 1);
            assertThat(Background.call(() -> cache.get(id)).join()).isNull();
        });
        assertThat(site.cached(id)).isEqualTo("new");
    }

    @Test
    void aLoadIsDroppedByARollbackEvenIfTheTransactionIsReadOnly() {
        long id = site.table.insert("old");
        Site.rollBack(site.transactions(template -> template.setReadOnly(true)), () -> {
            titles.write(id, "uncommitted");
            assertThat(titles.title(id)).isEqualTo("uncommitted");
        });
        assertThat(site.seen(id)).isEqualTo("old");
    }

    @Test
    void aBatchWaitsForTheCommit() {
        List<Long> ids = List.of(site.table.insert("old"), site.table.insert("old"));
        site.commit(() -> {
            cache.getAll(
                    ids,
                    id -> EntryOptions.tags(),
                    missing -> missing.stream().collect(Collectors.toMap(id -> id, titles::read)));
            assertThat(Background.call(() -> cache.get(ids.get(0))).join()).isNull();
        });
        assertThat(ids).map(site::cached).containsExactly("old", "old");
    }

    @Test
    void aTransactionalMethodIsCached() {
        long id = site.table.insert("old");
        titles.transactionalTitle(id);
        assertThat(site.cached(id)).isEqualTo("old");
    }

    @Test
    void anotherNodesEvictionDoesNotKeepTransactionsFromCaching() {
        long id = site.cachedArticle();
        site.renameElsewhere(id, "new");
        // A node without a lease hears of the eviction during the first.
        site.commit(() -> titles.title(id));
        site.commit(() -> titles.title(id));
        assertThat(site.cached(id)).isEqualTo("new");
    }

    @Test
    void aReaderOnAnOldSnapshotSharesNothingThatWasEvictedSince() {
        long id = site.table.insert("old");
        Site.commit(site.transactions(template -> template.setIsolationLevel(ISOLATION_REPEATABLE_READ)), () -> {
            titles.read(id);
            site.renameElsewhere(id, "new");
            assertThat(titles.title(id)).isEqualTo("old");
        });
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aTransactionIsNotServedItsOwnLoadOnceAnotherHasEvictedIt() {
        long id = site.table.insert("old");
        site.commit(() -> {
            titles.title(id);
            site.renameElsewhere(id, "new");
            assertThat(titles.title(id)).isEqualTo("new");
        });
    }

    @Test
    void aLoadThatItsOwnMethodOutdatesIsNotKept() {
        long id = site.table.insert("old");
        site.commit(() -> {
            titles.titleFrom(id, () -> {
                String title = titles.read(id);
                titles.rename(id, "new");
                return title;
            });
            assertThat(titles.title(id)).isEqualTo("new");
        });
    }

    @Test
    void aValueBuiltFromAnEvictedOneIsHiddenToo() {
        long id = site.cachedArticle();
        long page = site.table.insert("page");
        titles.titleFrom(page, () -> titles.title(id));
        site.commit(() -> {
            titles.renameAndEvictKey(id, "new");
            assertThat(titles.titleFrom(page, () -> titles.title(id))).isEqualTo("new");
        });
    }

    @Test
    void aMethodThatReturnsWhatItRolledBackIsNotCached() {
        long id = site.table.insert("old");
        String preview = titles.titleFrom(
                id,
                () -> site.transactions(template -> {}).execute(status -> {
                    titles.write(id, "preview");
                    status.setRollbackOnly();
                    return titles.read(id);
                }));
        assertThat(preview).isEqualTo("preview");
        assertThat(site.seen(id)).isEqualTo("old");
    }

    @Test
    void aDirtyReadIsNeverShared() {
        long inside = site.table.insert("old");
        long around = site.table.insert("old");
        TransactionTemplate dirty =
                site.transactions(template -> template.setIsolationLevel(ISOLATION_READ_UNCOMMITTED));
        site.rollBack(() -> {
            titles.write(inside, "uncommitted");
            titles.write(around, "uncommitted");
            assertThat(Background.call(() -> List.of(
                                    dirty.execute(status -> titles.title(inside)),
                                    titles.titleFrom(around, () -> dirty.execute(status -> titles.read(around)))))
                            .join())
                    .containsOnly("uncommitted");
        });
        assertThat(List.of(site.seen(inside), site.seen(around))).containsOnly("old");
    }

    @Test
    void aLoadThatOutlivesItsTransactionIsSharedOnlyIfThatCommitted() {
        long committed = site.table.insert("old");
        long undone = site.table.insert("old");
        CompletableFuture<String> title = new CompletableFuture<>();
        List<CompletableFuture<String>> loads = new ArrayList<>();
        site.commit(() -> loads.add(cache.retrieve(committed, () -> title)));
        site.rollBack(() -> loads.add(cache.retrieve(undone, () -> title)));
        title.complete("late");
        assertThat(loads).map(CompletableFuture::join).containsOnly("late");
        assertThat(site.cached(committed)).isEqualTo("late");
        assertThat(site.cached(undone)).isNull();
    }

    @Test
    void aLoadInATransactionHoldsNoLock() {
        long id = site.table.insert("old");
        site.commit(() -> titles.titleFrom(id, () -> site.seen(id)));
        assertThat(site.cached(id)).isEqualTo("old");
    }

    @Test
    void aLoadInATransactionWaitsForNoLock() {
        long id = site.table.insert("old");
        Gate gate = new Gate();
        Background<String> holder =
                Background.call(() -> site.there.bean(Titles.class).titleFrom(id, () -> gate.passWith("old")));
        gate.awaitReached();
        Background.run(() -> site.commit(() -> titles.title(id))).join();
        assertThat(holder.isDone()).isFalse();
        gate.open();
        holder.join();
    }

    @Test
    void aSerializableTransactionReadsTheDatabaseAndLeavesTheEntryToOthers() {
        long id = site.cachedArticle();
        long own = site.table.insert("old");
        site.table.set(id, "not evicted");

        Site.commit(
                site.transactions(template -> template.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE)),
                () -> {
                    assertThat(titles.title(id)).isEqualTo("not evicted");
                    assertThat(cache.get(id, () -> titles.read(id))).isEqualTo("not evicted");
                    assertThat(cache.get(id, String.class)).isEqualTo("old");
                    titles.title(own);
                    titles.write(own, "new");
                    assertThat(titles.title(own)).isEqualTo("new");
                });

        assertThat(site.seen(id)).isEqualTo("old");
    }
}
