package io.tagcache.internal.codec;

import static io.tagcache.internal.codec.Samples.mutableList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tagcache.internal.codec.Samples.Bean;
import io.tagcache.internal.codec.Samples.Box;
import io.tagcache.internal.codec.key.Keys;
import io.tagcache.internal.codec.value.Prototype;
import io.tagcache.internal.codec.value.Values;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@SuppressWarnings("JavaUtilDate")
class PrototypeTest {

    private static final Values VALUES = Samples.values();

    static final class Money {
        final BigDecimal amount = BigDecimal.TEN;
        final Currency currency = Currency.getInstance("EUR");
    }

    static Stream<Object> immutable() {
        return Stream.of(
                "text",
                Samples.article(),
                new Money(),
                Stream.of(Samples.article(), null).toList(),
                Map.of("a", Set.of(1)),
                Optional.of(ZonedDateTime.parse("2024-01-01T00:00Z[UTC]")),
                Collections.unmodifiableList(mutableList(Samples.article())));
    }

    @ParameterizedTest
    @MethodSource("immutable")
    void aDeeplyImmutableValueIsShared(Object value) {
        Prototype prototype = Samples.retain(VALUES, value);

        assertThat(prototype.get()).isSameAs(prototype.get());
    }

    private static <T> Arguments change(T value, Consumer<T> change) {
        return Arguments.of(value, change);
    }

    static Stream<Arguments> changes() {
        Map<String, Integer> recentlyUsed = new LinkedHashMap<>(4, 0.75f, true);
        recentlyUsed.put("a", 1);
        recentlyUsed.put("b", 2);
        return Stream.of(
                change(mutableList(1), List::clear),
                change(Arrays.asList(1, 2), list -> list.set(0, 3)),
                change(new Bean(1, "a"), bean -> bean.name = "b"),
                change(new Box<>(new byte[1]), box -> box.content()[0]++),
                change(new Box<>(new String[1]), box -> box.content()[0] = "a"),
                change(new Box<>(new Date(1)), box -> box.content().setTime(2)),
                change(
                        List.of(Optional.of(new Bean(1, "a"))),
                        list -> list.get(0).get().topics.clear()),
                change(Map.of("a", new long[1]), map -> map.get("a")[0]++),
                change(Collections.unmodifiableList(mutableList(new Bean(1, "a"))), list -> list.get(0).name = "b"),
                change(Collections.synchronizedList(mutableList(1)), List::clear),
                change(
                        Collections.unmodifiableMap(recentlyUsed),
                        map -> assertThat(map.get("a")).isEqualTo(1)));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aCallerCannotChangeAnothersValue(Object value, Consumer<Object> change) {
        Prototype prototype = Samples.retain(VALUES, value);
        Object mine = prototype.get();

        change.accept(mine);

        assertThat(Keys.text(mine)).isNotEqualTo(Keys.text(value));
        assertThat(Keys.text(prototype.get())).isEqualTo(Keys.text(value));
    }

    @Test
    void copiesShareTheirImmutableParts() {
        Prototype prototype = Samples.retain(VALUES, Samples.beanHolding(Samples.article()));
        Bean one = (Bean) prototype.get();
        Bean other = (Bean) prototype.get();

        assertThat(one.name).isSameAs(other.name);
        assertThat(one.extra).isSameAs(other.extra);
    }

    static class Line {
        int count = 1;
    }

    static final class GiftLine extends Line {
        String note = "note";
    }

    static Stream<List<Object>> listsOfBeans() {
        Line twice = new Line();
        List<Object> lines = mutableList(new Line(), new Line());
        return Stream.of(
                mutableList(new Line(), new Line()),
                mutableList(new Line(), new GiftLine()),
                mutableList(new Line(), null, "text"),
                mutableList(twice, twice),
                mutableList(lines, lines),
                new CopyOnWriteArrayList<>(lines));
    }

    @ParameterizedTest
    @MethodSource("listsOfBeans")
    void aCopyOfAListOfBeansHasTheirClassesAndRepeats(List<Object> value) {
        Prototype prototype = Samples.retain(VALUES, value);
        List<?> one = (List<?>) prototype.get();
        List<?> other = (List<?>) prototype.get();

        assertThat(one).hasSameClassAs(value);
        assertThat(Keys.text(one)).isEqualTo(Keys.text(value));
        assertThat(one.get(0)).isNotSameAs(other.get(0));
        assertThat(one.get(0) == one.get(1)).isEqualTo(value.get(0) == value.get(1));
    }

    @Test
    void aReadOnlyViewFollowsTheListOfItsOwnCopy() {
        Bean bean = new Bean(1, "a");
        bean.extra = Collections.unmodifiableList(bean.topics);
        Prototype prototype = Samples.retain(VALUES, bean);

        for (Bean hit : List.of((Bean) prototype.get(), Samples.roundTrip(VALUES, bean))) {
            hit.topics.add("c");
            assertThat(hit.extra).isEqualTo(List.of("a", "b", "c"));
        }
        assertThat(((Bean) prototype.get()).extra).isEqualTo(List.of("a", "b"));
    }

    static final class Peer {
        final String id;
        final Set<Peer> peers = new HashSet<>();

        Peer(String id) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Peer peer && id.equals(peer.id);
        }

        @Override
        public int hashCode() {
            return id.hashCode();
        }
    }

    @Test
    void setsInACycleFindTheirElements() {
        Peer one = new Peer("one");
        Peer two = new Peer("two");
        one.peers.add(two);
        two.peers.add(one);

        for (Peer hit : List.of((Peer) Samples.retain(VALUES, one).get(), Samples.roundTrip(VALUES, one))) {
            Set<Peer> back = hit.peers.iterator().next().peers;
            assertThat(back.contains(one)).isTrue();
            assertThat(back).singleElement().isSameAs(hit);
        }
    }

    @Test
    void weightFollowsTheHeapThatIsKept() {
        List<Bean> beans =
                IntStream.range(0, 1000).mapToObj(i -> new Bean(i, "name")).toList();

        assertThat(Samples.retain(VALUES, "x".repeat(10_000)).weight()).isBetween(10_000, 10_200);
        assertThat(Samples.retain(VALUES, "\u65e5".repeat(10_000)).weight()).isBetween(20_000, 20_200);
        assertThat(Samples.retain(VALUES, new long[10_000]).weight()).isBetween(80_000, 80_300);
        assertThat(Samples.retain(VALUES, beans).weight()).isBetween(300_000, 500_000);
    }

    @Test
    void theBytesAreNotKept() {
        byte[] bytes = VALUES.encode(new Bean(1, "a"));
        Prototype prototype = VALUES.retain(bytes, 0, bytes.length);
        WeakReference<byte[]> reference = new WeakReference<>(bytes);
        bytes = null;

        await().until(() -> {
            System.gc();
            return reference.get() == null;
        });
        assertThat(((Bean) prototype.get()).name).isEqualTo("a");
    }

    @Test
    void manyThreadsEachGetTheirOwnValue() throws Exception {
        Prototype shared = Samples.retain(VALUES, new Bean(1, "a"));
        List<Callable<Object>> callers = IntStream.range(0, 40)
                .mapToObj(id -> Executors.callable(() -> {
                    for (int i = 0; i < 200; i++) {
                        Bean mine = (Bean) shared.get();
                        mine.topics.add(id + ":" + i);
                        assertThat(Samples.roundTrip(VALUES, mine).topics).containsExactly("a", "b", id + ":" + i);
                    }
                }))
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(callers.size());
        try {
            for (Future<Object> caller : threads.invokeAll(callers)) {
                caller.get();
            }
        } finally {
            threads.shutdown();
        }
    }
}
