package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.CacheTags;
import io.tagcache.testing.Background;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.Cache.ValueRetrievalException;

/** A value goes when any cached value that it was built from goes. */
interface InheritanceContract extends Subject {

    /** The ways in which the child can go. */
    enum Change {
        TAG(subject -> subject.manager().evictTags("child")),
        KEY(subject -> subject.otherCache().evict("child")),
        CLEAR(subject -> subject.otherCache().clear()),
        OVERWRITE(subject -> subject.otherCache().put("child", "changed")),
        UPDATE(subject -> subject.otherCache().update("child", String.class, old -> "changed"));

        @SuppressWarnings("ImmutableEnumChecker")
        private final Consumer<Subject> action;

        Change(Consumer<Subject> action) {
            this.action = action;
        }
    }

    private String child() {
        return otherCache().get("child", tags("child"), () -> "child");
    }

    private String parent() {
        return cache().get("parent", tags("parent"), () -> "parent of " + child());
    }

    private void assertEvicts(Change change, String key) {
        assertThat(cached(key)).as("before the change").isNotNull();
        change.action.accept(this);
        assertThat(cached(key)).as("after the change").isNull();
    }

    @ParameterizedTest
    @EnumSource
    default void parentGoesWithAChildThatItLoaded(Change change) {
        parent();

        assertEvicts(change, "parent");
    }

    @ParameterizedTest
    @EnumSource
    default void parentGoesWithAChildThatWasAHit(Change change) {
        child();
        child();
        parent();

        assertEvicts(change, "parent");
    }

    @ParameterizedTest
    @EnumSource
    default void grandparentGoesWithTheChildOfAParentThatWasAHit(Change change) {
        parent();
        cache().get("grandparent", this::parent);

        assertEvicts(change, "grandparent");
    }

    @ParameterizedTest
    @EnumSource
    default void parentGoesWithAChildThatItReadWithoutALoader(Change change) {
        child();
        cache().get("parent", () -> otherCache().get("child", String.class));

        assertEvicts(change, "parent");
    }

    @ParameterizedTest
    @EnumSource
    default void parentGoesWithAChildThatItReadInABatch(Change change) {
        cache().get(
                        "parent",
                        () -> otherCache()
                                .getAll(List.of("child"), key -> tags("child"), keys -> Map.of("child", "child"))
                                .get("child"));

        assertEvicts(change, "parent");
    }

    @ParameterizedTest
    @EnumSource
    default void parentIsNotCachedIfItsChildGoesDuringItsLoad(Change change) {
        cache().get("parent", () -> {
            String child = child();
            change.action.accept(this);
            return child;
        });

        assertThat(cached("parent")).isNull();
    }

    @Test
    default void parentThatReadBothVersionsOfAChildIsNotCached() {
        cache().get("parent", () -> {
            String before = child();
            manager().evictTags("child");
            return before + child();
        });

        assertThat(cached("parent")).isNull();
    }

    @Test
    default void parentInheritsTagsThatItsChildAdded() {
        cache().get(
                        "parent",
                        () -> otherCache().get("child", () -> {
                            CacheTags.add("child");
                            return "child";
                        }));

        assertEvicts(Change.TAG, "parent");
    }

    @Test
    default void parentInheritsFromAChildThatWasANullAndWasNotCached() {
        cache().get(
                        "parent",
                        () -> "parent of " + manager().getCache(NO_NULLS).get("absent", tags("child"), () -> null));

        assertEvicts(Change.TAG, "parent");
    }

    @Test
    default void parentThatCaughtItsChildsFailureInheritsItsTags() {
        cache().get("parent", () -> {
            try {
                return otherCache().get("child", tags("child"), () -> {
                    throw new IOException("not found");
                });
            } catch (ValueRetrievalException e) {
                return "fallback";
            }
        });

        assertEvicts(Change.TAG, "parent");
    }

    @Test
    default void childInheritsNothingFromItsParentOrSibling() {
        cache().get("parent", tags("parent"), () -> {
            CacheTags.add("added");
            return otherCache().get("sibling", tags("sibling"), () -> "sibling") + child();
        });

        manager().evictTags("parent", "added", "sibling");
        cache().clear();

        assertThat(otherCache().get("child", String.class)).isEqualTo("child");
    }

    @Test
    default void loadThatReEntersItsOwnKeyDoesNotWait() {
        String value = Background.call(() -> cache().get("key", () -> "outer of " + cache().get("key", () -> "inner")))
                .join();

        assertThat(value).isEqualTo("outer of inner");
        assertThat(cached("key")).isIn(value, null);
    }
}
