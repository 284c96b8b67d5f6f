package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.tagcache.CacheTags;
import io.tagcache.testing.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@link TagCache#getAll}. */
interface BatchContract extends Subject {

    private Map<Integer, String> getAll(List<Integer> keys, List<Set<Integer>> loads) {
        return cache().getAll(keys, key -> tags("item:" + key), missing -> {
            loads.add(Set.copyOf(missing));
            return named(missing);
        });
    }

    private static Map<Integer, String> named(Set<Integer> keys) {
        return keys.stream().filter(key -> key >= 0).collect(Collectors.toMap(key -> key, key -> "item " + key));
    }

    @Test
    default void batchLoadsOnlyTheMissingKeysInOneCallAndKeepsTheOrder() {
        List<Set<Integer>> loads = new ArrayList<>();
        cache().put(2, "put");

        assertThat(getAll(List.of(3, 2, 1, 3), loads))
                .containsExactly(entry(3, "item 3"), entry(2, "put"), entry(1, "item 1"));
        assertThat(loads).containsExactly(Set.of(1, 3));
        assertThat(cached(3)).isEqualTo("item 3");
    }

    @Test
    default void batchWithNothingMissingDoesNotCallTheLoader() {
        List<Set<Integer>> loads = new ArrayList<>();
        cache().put(1, "put");

        assertThat(getAll(List.of(), loads)).isEmpty();
        assertThat(getAll(List.of(1), loads)).containsExactly(entry(1, "put"));
        assertThat(loads).isEmpty();
    }

    @Test
    default void keyThatTheLoaderLeavesOutIsCachedAsNullUnderItsTags() {
        List<Set<Integer>> loads = new ArrayList<>();

        assertThat(getAll(List.of(-1, 1), loads)).containsOnlyKeys(1);
        assertThat(getAll(List.of(-1, 1), loads)).containsOnlyKeys(1);
        manager().evictTags("item:-1");
        getAll(List.of(-1, 1), loads);

        assertThat(loads).containsExactly(Set.of(-1, 1), Set.of(-1));
    }

    @Test
    default void keyThatWasNotAskedForIsNeitherReturnedNorCached() {
        assertThat(cache().getAll(List.of(1), key -> tags(), missing -> named(Set.of(1, 2))))
                .containsOnlyKeys(1);
        assertThat(cache().get(2)).isNull();
    }

    @Test
    default void loaderMayChangeTheSetThatItIsGivenOrIsToldThatItMayNot() {
        Map<Integer, String> values = cache().getAll(List.of(1, 2), key -> tags(), missing -> {
            Map<Integer, String> loaded = named(missing);
            try {
                missing.clear();
            } catch (UnsupportedOperationException expected) {
                // Either is right.
            }
            return loaded;
        });

        assertThat(values).containsOnlyKeys(1, 2);
    }

    @Test
    default void evictionDuringABatchSpoilsOnlyItsOwnElements() {
        cache().getAll(List.of(1, 2), key -> tags("item:" + key), missing -> {
            manager().evictTags("item:1");
            return named(missing);
        });

        assertThat(cached(1)).isNull();
        assertThat(cached(2)).isEqualTo("item 2");
    }

    @Test
    default void everyElementHasTheTagsThatTheLoaderAdded() {
        cache().getAll(List.of(1, 2), key -> tags(), missing -> {
            CacheTags.add("catalogue");
            return named(missing);
        });
        assertThat(Stream.of(1, 2).map(this::cached)).doesNotContainNull();

        manager().evictTags("catalogue");

        assertThat(Stream.of(1, 2).map(this::cached)).containsOnlyNulls();
    }

    @Test
    default void failedBatchCachesNothingAndLeavesItsKeysFree() {
        assertThatThrownBy(() -> cache().getAll(List.of(1, 2), key -> tags(), missing -> {
                    throw new IllegalStateException("unavailable");
                }))
                .hasStackTraceContaining("unavailable");

        List<Set<Integer>> loads = new ArrayList<>();
        Background.call(() -> getAll(List.of(1, 2), loads)).join();
        assertThat(loads).containsExactly(Set.of(1, 2));
    }

    @Test
    default void batchLoaderMayReadItsOwnKeysOneByOne() {
        Function<Set<Integer>, Map<Integer, String>> oneByOne = missing ->
                missing.stream().collect(Collectors.toMap(key -> key, key -> cache().get(key, () -> "item " + key)));

        assertThat(Background.call(() -> cache().getAll(List.of(1, 2), key -> tags(), oneByOne))
                        .join())
                .isEqualTo(named(Set.of(1, 2)));
    }

    @Test
    default void batchOfThousandsOfKeysIsOneLoad() {
        List<Integer> keys = IntStream.range(0, 3000).boxed().toList();
        List<Set<Integer>> loads = new ArrayList<>();

        assertThat(List.copyOf(getAll(keys, loads).keySet())).isEqualTo(keys);
        assertThat(getAll(keys, loads)).isEqualTo(named(Set.copyOf(keys)));
        assertThat(loads.size()).isOne();
    }
}
