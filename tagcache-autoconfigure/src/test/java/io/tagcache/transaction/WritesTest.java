package io.tagcache.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.EntryOptions;
import io.tagcache.testing.Background;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WritesTest extends OnJdbc {

    WritesTest(Site.Store store) {
        super(store);
    }

    @ParameterizedTest
    @EnumSource
    void aChangeIsSeenByItsTransactionAtOnceAndByOthersAfterTheCommit(Change change) {
        long id = site.cachedArticle();
        site.commit(() -> {
            change.make(site.here, id);
            assertThat(titles.title(id)).isEqualTo("new");
            assertThat(site.seen(id)).isEqualTo("old");
            assertThat(titles.title(id)).isEqualTo("new");
        });
        assertThat(site.seen(id)).isEqualTo("new");
        assertThat(titles.title(id)).isEqualTo("new");
    }

    @ParameterizedTest
    @EnumSource
    void aRollbackLeavesNoTrace(Change change) {
        long id = site.cachedArticle();
        site.rollBack(() -> {
            change.make(site.here, id);
            assertThat(titles.title(id)).isEqualTo("new");
        });
        assertThat(titles.title(id)).isEqualTo("old");
        assertThat(site.cached(id)).isEqualTo("old");
        assertThat(site.evictions).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"CACHE_PUT", "PUT", "UPDATE", "COMPARE_AND_SET"})
    void aWrittenValueIsCachedByTheCommit(Change change) {
        long id = site.cachedArticle();
        site.commit(() -> change.make(site.here, id));
        assertThat(site.cached(id)).isEqualTo("new");
    }

    @Test
    void eachOfASeriesOfPutsIsCached() {
        long id = site.table.insert("old");
        for (String title : List.of("first", "second", "third")) {
            titles.renameAndPut(id, title);
            assertThat(site.there.cache("titles").get(id, String.class)).isEqualTo(title);
        }
    }

    @Test
    void putIfAbsentWaitsForTheCommit() {
        long id = site.table.insert("old");
        site.commit(() -> {
            assertThat(cache.putIfAbsent(id, "first")).isNull();
            assertThat(cache.putIfAbsent(id, "second").get()).isEqualTo("first");
            assertThat(Background.call(() -> cache.get(id)).join()).isNull();
        });
        assertThat(site.cached(id)).isEqualTo("first");
    }

    @Test
    void aPutIsKeptAfterAnEvictionOfItsTagAndDroppedBeforeOne() {
        long kept = site.cachedArticle();
        long dropped = site.cachedArticle();
        site.commit(() -> {
            titles.rename(kept, "draft");
            titles.renameAndPut(kept, "new");
            titles.renameAndPut(dropped, "draft");
            titles.rename(dropped, "new");
            assertThat(titles.title(dropped)).isEqualTo("new");
            titles.rename(dropped, "newer");
        });
        assertThat(site.cached(kept)).isEqualTo("new");
        assertThat(site.seen(dropped)).isEqualTo("newer");
    }

    @Test
    void aPutThatItsOwnTransactionEvictsIsNotCached() {
        long id = site.cachedArticle();
        site.commit(() -> {
            titles.renameAndPut(id, "draft");
            titles.rename(id, "new");
        });
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void aPutDoesNotOutliveAnotherWritersEviction() {
        long id = site.cachedArticle();
        site.commit(() -> {
            cache.put(id, "older", EntryOptions.tags("article:" + id));
            site.renameElsewhere(id, "new");
        });
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void whatOthersCacheBeforeTheCommitIsEvictedByIt() {
        long id = site.cachedArticle();
        site.commit(() -> {
            titles.evictKeyAndRename(id, "new");
            assertThat(site.seen(id)).isEqualTo("old");
        });
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void anAnnotationBesideTransactionalEvictsAfterTheCommit() {
        long id = site.table.insert("old");
        titles.renameAndThen(
                id,
                "new",
                () -> Callbacks.beforeCommit(() -> assertThat(site.seen(id)).isEqualTo("old")));
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void anAnnotationAroundATransactionEvictsAfterTheCommit() {
        long id = site.cachedArticle();
        titles.evictAfter(id, () -> site.commit(() -> titles.write(id, "new")));
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void evictionsRunAsOneBatch() {
        long one = site.cachedArticle();
        long other = site.cachedArticle();
        site.commit(() -> {
            titles.rename(one, "new");
            titles.rename(other, "new");
            assertThat(site.evictions).isEmpty();
        });
        assertThat(site.evictions).containsExactly(Set.of("article:" + one, "article:" + other));
    }

    @Test
    void aCheckedExceptionCommitsAndEvicts() {
        long id = site.cachedArticle();
        assertThatThrownBy(() -> titles.renameAndFailChecked(id, "new")).isInstanceOf(IOException.class);
        assertThat(site.seen(id)).isEqualTo("new");
    }

    @Test
    void anUncheckedExceptionRollsBackAndEvictsNothing() {
        long id = site.cachedArticle();
        assertThatThrownBy(() -> titles.renameAndThen(id, "new", () -> {
                    throw new IllegalStateException("refused");
                }))
                .hasMessage("refused");
        assertThat(site.cached(id)).isEqualTo("old");
    }
}
