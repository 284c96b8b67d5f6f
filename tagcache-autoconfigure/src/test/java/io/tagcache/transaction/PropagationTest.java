package io.tagcache.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import io.tagcache.testing.Background;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PropagationTest extends OnJdbc {

    PropagationTest(Site.Store store) {
        super(store);
    }

    @Test
    void aNewTransactionEvictsAtItsOwnCommit() {
        long outer = site.cachedArticle();
        long inner = site.cachedArticle();
        site.rollBack(() -> {
            titles.rename(outer, "new");
            Site.commit(site.propagating(PROPAGATION_REQUIRES_NEW), () -> titles.rename(inner, "new"));
            assertThat(site.seen(inner)).isEqualTo("new");
            assertThat(titles.title(inner)).isEqualTo("new");
        });
        assertThat(site.cached(outer)).isEqualTo("old");
    }

    @Test
    void theRollbackOfANewTransactionLeavesTheOuterOneAlone() {
        long outer = site.cachedArticle();
        long inner = site.cachedArticle();
        site.commit(() -> {
            Site.rollBack(site.propagating(PROPAGATION_REQUIRES_NEW), () -> titles.rename(inner, "new"));
            titles.rename(outer, "new");
            assertThat(site.seen(outer)).isEqualTo("old");
        });
        assertThat(site.seen(outer)).isEqualTo("new");
        assertThat(site.cached(inner)).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(ints = {PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED})
    void aSuspendedTransactionsValuesAreOutOfSight(int propagation) {
        long id = site.table.insert("old");
        site.commit(() -> {
            titles.renameAndPut(id, "new");
            Site.commit(
                    site.propagating(propagation),
                    () -> assertThat(titles.title(id)).isEqualTo("old"));
            assertThat(Background.call(() -> cache.get(id, String.class)).join())
                    .isEqualTo("old");
            assertThat(titles.title(id)).isEqualTo("new");
        });
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(ints = {PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED})
    void anEvictionForWhatCommittedSeparatelySurvivesTheOuterRollback(int propagation) {
        long id = site.cachedArticle();
        site.rollBack(() ->
                titles.evictAfter(id, () -> Site.commit(site.propagating(propagation), () -> titles.write(id, "new"))));
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(ints = {PROPAGATION_SUPPORTS, PROPAGATION_NOT_SUPPORTED})
    void withoutAnActualTransactionEvictionsAreImmediate(int propagation) {
        long id = site.cachedArticle();
        Site.rollBack(site.propagating(propagation), () -> {
            titles.rename(id, "new");
            assertThat(site.seen(id)).isEqualTo("new");
        });
    }

    @Test
    void notSupportedInsideATransactionEvictsAtOnce() {
        long id = site.cachedArticle();
        site.rollBack(() -> {
            Site.commit(site.propagating(PROPAGATION_NOT_SUPPORTED), () -> titles.rename(id, "new"));
            assertThat(site.seen(id)).isEqualTo("new");
        });
    }

    @Test
    void aNestedTransactionEvictsWithTheOuterOne() {
        long id = site.cachedArticle();
        site.commit(() -> {
            Site.commit(site.propagating(PROPAGATION_NESTED), () -> titles.renameAndPut(id, "new"));
            assertThat(site.seen(id)).isEqualTo("old");
        });
        assertThat(site.cached(id)).isEqualTo("new");
    }

    @Test
    void valuesAreUndoneWithTheirSavepoint() {
        long put = site.cachedArticle();
        long loaded = site.table.insert("old");
        long earlier = site.cachedArticle();
        long later = site.table.insert("old");
        site.commit(() -> {
            titles.rename(earlier, "new");
            Site.rollBack(site.propagating(PROPAGATION_NESTED), () -> {
                titles.renameAndPut(put, "undone");
                titles.write(loaded, "undone");
                titles.title(loaded);
            });
            assertThat(cache.get(put)).isNull();
            titles.title(later);
        });
        assertThat(List.of(site.seen(put), site.seen(loaded))).containsOnly("old");
        assertThat(site.seen(earlier)).isEqualTo("new");
        assertThat(site.cached(later)).isEqualTo("old");
    }

    @Test
    void aLoadThatSpansTheRollbackOfASavepointIsNotCached() {
        long inside = site.table.insert("old");
        long around = site.table.insert("old");
        site.commit(() -> titles.titleFrom(inside, () -> preview(inside)));
        titles.titleFrom(around, () -> preview(around));
        assertThat(List.of(site.seen(inside), site.seen(around))).containsOnly("old");
    }

    private String preview(long id) {
        return site.transactions(template -> {}).execute(status -> {
            Object savepoint = status.createSavepoint();
            titles.write(id, "preview");
            String title = titles.read(id);
            status.rollbackToSavepoint(savepoint);
            return title;
        });
    }
}
