package io.tagcache.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tagcache.internal.codec.value.Values;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FirstDifferenceTest {

    /** It has no equals, and refers to itself. */
    static class Item {
        final Object price;
        final Item self = this;

        Item(Object price) {
            this.price = price;
        }
    }

    record Cart(String owner, Object items) {}

    static Stream<Arguments> pairs() {
        return Stream.of(
                arguments(new Item(1), new Item(1), null),
                arguments(List.of(1, 2), new ArrayList<>(List.of(1, 2)), null),
                arguments(Set.of(new Item(1), new Item(2)), Set.of(new Item(2), new Item(1)), null),
                arguments("a", "b", ""),
                arguments(null, "b", ""),
                arguments(new Cart("a", 1), new Cart("b", 2), ".owner"),
                arguments(
                        new Cart("a", List.of(1, new Item(1))),
                        new Cart("a", List.of(1, new Item(2))),
                        ".items[1].price"),
                arguments(new Item[] {new Item(1)}, new Item[] {new Item(null)}, "[0].price"),
                arguments(new Item(List.of(1)), new Item(List.of()), ".price.size()"),
                arguments(new Item(Optional.of(new Item(1))), new Item(Optional.of(new Item(2))), ".price.price"),
                arguments(new Item(Optional.of(1)), new Item(Optional.empty()), ".price"),
                arguments(Map.of("secret", new Item(1)), Map.of("secret", new Item(2)), "[*].price"),
                arguments(Map.of("secret", 1), Map.of("other", 1), ".keySet()[*]"),
                arguments(new TreeMap<>(Map.of("secret", 1)), new TreeMap<>(Map.of("other", 1)), ".keySet()[*]"),
                arguments(Set.of("secret"), Set.of("other"), "[*]"),
                arguments(new LinkedHashSet<>(List.of(1, 2)), new LinkedHashSet<>(List.of(2, 1)), "[*]"));
    }

    @ParameterizedTest
    @MethodSource("io.tagcache.internal.codec.OrdinaryValuesTest#all")
    void aNearCopyDoesNotDifferFromADecodedOne(Object value) {
        Values values = Samples.values();

        assertThat(ContentComparison.firstDifference(
                        Samples.retain(values, value).get(), Samples.roundTrip(values, value)))
                .isNull();
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void thePathNamesFieldsAndPositionsAndNoData(Object one, Object other, String path) {
        assertThat(ContentComparison.firstDifference(one, other)).isEqualTo(path);
    }
}
