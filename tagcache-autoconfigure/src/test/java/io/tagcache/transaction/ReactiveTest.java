package io.tagcache.transaction;

import static io.tagcache.testing.Waiting.PATIENCE;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_UNCOMMITTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.tagcache.TagCacheManager;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ReactiveTest extends OnR2dbc {

    ReactiveTest(Site.Store store) {
        super(store);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "undeclared"})
    void changesAreSeenByTheirTransactionAtOnceAndByOthersAfterTheCommit(String manager) {
        List<Long> ids = List.of(site.cachedArticle(), site.cachedArticle(), site.cachedArticle());
        committed(
                        of(manager),
                        changeInEachWay(ids),
                        othersSee(ids.get(0), "old"),
                        othersSee(ids.get(1), "old"),
                        othersSee(ids.get(2), "old"))
                .block(PATIENCE);
        assertThat(ids).map(site::seen).containsOnly("new");
    }

    @Test
    void aRollbackLeavesNoTrace() {
        List<Long> ids = List.of(site.cachedArticle(), site.cachedArticle(), site.cachedArticle());
        long loaded = site.table.insert("old");
        rollBack(changeInEachWay(ids), writeAndLoad(loaded));
        assertThat(ids).map(site::cached).containsOnly("old");
        assertThat(site.seen(loaded)).isEqualTo("old");
    }

    private Mono<?> changeInEachWay(List<Long> ids) {
        return titles.rename(ids.get(0), "new")
                .then(titles.renameAndEvictKey(ids.get(1), "new"))
                .then(titles.renameAndPut(ids.get(2), "new"))
                .thenMany(Flux.fromIterable(ids).concatMap(id -> sees(id, "new")))
                .then();
    }

    @Test
    void theCommitSharesLoadsAndPuts() {
        long loaded = site.table.insert("old");
        long put = site.cachedArticle();
        long own = site.table.insert("old");
        commit(titles.title(loaded), titles.renameAndPut(put, "new"));
        titles.transactionalTitle(own).block(PATIENCE);
        assertThat(List.of(loaded, put, own)).map(site::cached).containsExactly("old", "new", "old");
    }

    @Test
    void aTransactionalMethodHasEvictedWhenItCompletes() {
        long id = site.cachedArticle();
        titles.rename(id, "new").block(PATIENCE);
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void theManagerCanEvictAfterTheTransaction() {
        long id = site.cachedArticle();
        TagCacheManager caches = site.here.manager();
        TransactionalOperator operator = of("plain");

        Mono<Void> evict = Mono.fromFuture(() -> caches.evictTagsAsync(List.of("article:" + id)));
        Mono<Void> rename = operator.transactional(titles.write(id, "new")).then(evict);

        rename.block(PATIENCE);
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void evictionsRunAsOneBatchBeforeACallbackThatFails() {
        long one = site.cachedArticle();
        long other = site.cachedArticle();
        site.evictions.clear();
        assertThatThrownBy(() -> commit(
                        afterCommit(othersSee(one, "new").then(Mono.error(new IllegalStateException("no mail")))),
                        titles.rename(one, "new"),
                        titles.rename(other, "new")))
                .isInstanceOf(IllegalStateException.class);
        assertThat(site.evictions).containsExactly(Set.of("article:" + one, "article:" + other));
    }

    @Test
    void aCallbacksEvictionIsImmediate() {
        long id = site.cachedArticle();
        commit(
                titles.write(id, "new"),
                afterCommit(titles.evictAfter(id, Mono.empty()).then(othersSee(id, "new"))));
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aCancelledTransactionSharesNothing() {
        long id = site.table.insert("old");
        AtomicBoolean loaded = new AtomicBoolean();
        Disposable running = committed(of("plain"), writeAndLoad(id), blocking(() -> loaded.set(true)), Mono.never())
                .subscribe();
        await().untilTrue(loaded);
        running.dispose();
        assertThat(site.seen(id)).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "undeclared"})
    void aReaderOnAnOldSnapshotSharesNothingThatWasEvictedSince(String manager) {
        long id = site.table.insert("old");
        committed(
                        of(manager),
                        titles.readRepeatably(),
                        titles.read(id),
                        blocking(() -> site.renameElsewhere(id, "new")),
                        sees(id, "old"))
                .block(PATIENCE);
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aTransactionThatMayReadDirtySharesNothing() {
        long id = site.table.insert("old");
        committed(of("plain", definition -> definition.setIsolationLevel(ISOLATION_READ_UNCOMMITTED)), titles.title(id))
                .block(PATIENCE);
        assertThat(site.cached(id)).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED})
    void whatRunsWhileATransactionIsSuspendedHasItsOwnOutcome(int propagation) {
        long outer = site.cachedArticle();
        long inner = site.cachedArticle();
        long around = site.cachedArticle();
        rollBack(
                titles.rename(outer, "new"),
                committed(
                        propagating(propagation),
                        titles.evictAfter(inner, titles.write(inner, "new")),
                        sees(outer, "old")),
                othersSee(inner, "new"),
                sees(outer, "new"),
                titles.evictAfter(around, committed(propagating(propagation), titles.write(around, "new"))));
        assertThat(site.cached(outer)).isEqualTo("old");
        assertThat(site.seen(around)).isEqualTo("new");
    }

    @Test
    void valuesAreUndoneWithTheirSavepoint() {
        long undone = site.table.insert("old");
        long kept = site.cachedArticle();
        commit(
                rolledBack(propagating(PROPAGATION_NESTED), writeAndLoad(undone)),
                committed(propagating(PROPAGATION_NESTED), titles.renameAndPut(kept, "new")),
                othersSee(kept, "old"));
        assertThat(site.seen(undone)).isEqualTo("old");
        assertThat(site.cached(kept)).isEqualTo("new");
    }

    @Test
    void aMethodThatReturnsWhatItRolledBackIsNotCached() {
        long id = site.table.insert("old");
        Mono<String> preview = of("plain")
                .execute(status -> {
                    status.setRollbackOnly();
                    return titles.write(id, "preview").then(titles.read(id));
                })
                .single();
        assertThat(titles.titleFrom(id, preview).block(PATIENCE)).isEqualTo("preview");
        assertThat(site.seen(id)).isEqualTo("old");
    }

    @Test
    void aCommitWhoseReplyIsLostEvictsAndSharesNothing() {
        long changed = site.cachedArticle();
        long loaded = site.table.insert("old");
        assertThatThrownBy(() -> committed(of("losesTheReply"), titles.rename(changed, "new"), titles.title(loaded))
                        .block(PATIENCE))
                .hasMessageContaining("connection reset");
        assertThat(site.seen(changed)).isEqualTo("new");
        assertThat(site.cached(loaded)).isNull();
    }

    @Test
    void anotherManagersCommitSharesNothingOfTheTransactionAroundIt() {
        long loaded = site.table.insert("old");
        long whileSuspended = site.table.insert("old");
        rollBack(committed(
                of("other"),
                writeAndLoad(loaded),
                committed(
                        of("other", definition -> definition.setPropagationBehavior(PROPAGATION_NOT_SUPPORTED)),
                        writeAndLoad(whileSuspended))));
        assertThat(List.of(loaded, whileSuspended)).map(site::seen).containsOnly("old");
    }

    @Test
    void anotherManagersEvictionIsRepeatedByTheTransactionAroundIt() {
        long id = site.cachedArticle();
        commit(committed(of("other"), titles.rename(id, "new")), othersSee(id, "old"));
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aBackgroundReloadRunsOutsideTheCallersTransaction() {
        long id = site.table.insert("old");
        titles.refreshedTitle(id, title -> {}).block(PATIENCE);
        CompletableFuture<String> reloaded = new CompletableFuture<>();
        rollBack(
                titles.write(id, "uncommitted"),
                Mono.defer(() -> titles.refreshedTitle(id, reloaded::complete))
                        .delayElement(Duration.ofMillis(5))
                        .repeat(() -> !reloaded.isDone())
                        .then());
        assertThat(reloaded).isCompletedWithValue("old");
    }
}
