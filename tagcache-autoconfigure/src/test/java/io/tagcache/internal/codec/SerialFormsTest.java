package io.tagcache.internal.codec;

import static io.tagcache.internal.codec.Samples.mutableList;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.UnstorableValueException;
import io.tagcache.internal.codec.Samples.Bean;
import io.tagcache.internal.codec.Samples.Box;
import io.tagcache.internal.codec.value.Prototype;
import io.tagcache.internal.codec.value.Values;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Classes that say how they are serialized. */
@SuppressWarnings({"serial", "UnusedMethod", "UnusedVariable", "EqualsGetClass"})
class SerialFormsTest {

    private static final Values VALUES = Samples.values();

    static Stream<Object> samples() {
        return Stream.of(
                Unit.of("metre"),
                new Envelope(Samples.article()),
                new External(mutableList(1)),
                new Login("secret", new Bean(1, "a")),
                new Lossy(1),
                new Memoizing(),
                Level.INFO,
                new LinkedBlockingQueue<>(List.of(1)),
                family());
    }

    /** Returns a decoded value and two copies. */
    @SuppressWarnings("unchecked")
    private static <T> List<T> hitsFor(T value) {
        Prototype prototype = Samples.retain(VALUES, value);
        return List.of(Samples.roundTrip(VALUES, value), (T) prototype.get(), (T) prototype.get());
    }

    static final class Unit implements Serializable {
        private static final Map<String, Unit> KNOWN = new ConcurrentHashMap<>();

        String name;

        static Unit of(String name) {
            Unit unit = new Unit();
            unit.name = name;
            return KNOWN.computeIfAbsent(name, key -> unit);
        }

        private Object readResolve() {
            return of(name);
        }
    }

    @Test
    void readResolveGivesTheCanonicalObjectToEveryReference() {
        Unit metre = Unit.of("metre");

        assertThat(hitsFor(mutableList(metre, metre, Level.INFO)))
                .allSatisfy(hit -> assertThat(hit).containsExactly(metre, metre, Level.INFO));
    }

    static final class Envelope implements Serializable {
        final Supplier<Object> content;

        Envelope(Object content) {
            this.content = () -> content;
        }

        private Object writeReplace() {
            return new Replacement(content.get());
        }

        private record Replacement(Object content) implements Serializable {
            private Object readResolve() {
                return new Envelope(content);
            }
        }
    }

    @Test
    void aReplacementIsResolvedForEachCallerEvenIfItIsImmutable() {
        Envelope envelope = new Envelope(Samples.article());

        assertThat(hitsFor(List.of(envelope, envelope))).allSatisfy(hit -> {
            assertThat(hit.get(0)).isSameAs(hit.get(1));
            assertThat(hit.get(0).content.get()).isEqualTo(Samples.article());
        });
    }

    public static final class External implements Externalizable {
        Supplier<Object> content;

        public External() {}

        External(Object content) {
            this.content = () -> content;
        }

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeObject(content.get());
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
            Object read = in.readObject();
            content = () -> read;
        }
    }

    @Test
    void whatAStreamRefersToKeepsItsIdentityAndIsCopiedForEachCaller() {
        Bean bean = Samples.beanHolding("transient");

        List<List<Object>> hits = hitsFor(List.of(new External(bean), bean));

        assertThat(hits).allSatisfy(hit -> {
            assertThat(((External) hit.get(0)).content.get()).isSameAs(hit.get(1));
            assertThat(((Bean) hit.get(1)).extra).isEqualTo("transient");
        });
        assertThat(hits.get(1).get(1)).isNotSameAs(hits.get(2).get(1));
    }

    @Test
    void whatAStreamHoldsComesBackWhateverItLooksLike() {
        for (Object content : List.of("\u00002", "text", 2, int.class, LocalDate.EPOCH, List.of(1), Unit.of("inch"))) {
            assertThat(hitsFor(new External(content)))
                    .allSatisfy(hit -> assertThat(hit.content.get()).isEqualTo(content));
        }
    }

    static final class Login implements Serializable {
        transient String password;
        final Object user;

        Login(String password, Object user) {
            this.password = password;
            this.user = user;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
        }
    }

    @Test
    void whatWriteObjectLeavesOutIsNotStored() {
        Login login = new Login("secret", new Box<>("name"));

        assertThat(new String(VALUES.encode(login), ISO_8859_1)).doesNotContain("secret");
        assertThat(hitsFor(login)).allSatisfy(hit -> assertThat(hit.user).isEqualTo(new Box<>("name")));
    }

    static final class Restoring implements Serializable {
        transient Supplier<String> restored = () -> "constructed";

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            restored = () -> "read";
        }
    }

    static final class Validating implements Serializable {
        transient String note = "note";

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
        }
    }

    @Test
    void readObjectRunsUnlessItWouldLoseATransientField() {
        assertThat(hitsFor(new Box<>(new Restoring())))
                .allSatisfy(hit -> assertThat(hit.content().restored.get()).isEqualTo("read"));
        assertThat(hitsFor(new Validating()))
                .allSatisfy(hit -> assertThat(hit.note).isEqualTo("note"));
    }

    /** Its serial form rounds its number. */
    static final class Lossy implements Serializable {
        double number;

        Lossy(double number) {
            this.number = number;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeInt((int) number);
        }

        private void readObject(ObjectInputStream in) throws IOException {
            number = in.readInt();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Lossy that && number == that.number;
        }

        @Override
        public int hashCode() {
            return Double.hashCode(number);
        }
    }

    @Test
    void aSerialFormThatChangesAValueGivesWayToItsFields() {
        assertThat(hitsFor(List.of(new Lossy(1), new Lossy(1.5), new Envelope("kept"))))
                .allSatisfy(hit -> {
                    assertThat(hit).startsWith(new Lossy(1), new Lossy(1.5));
                    assertThat(((Envelope) hit.get(2)).content.get()).isEqualTo("kept");
                });
    }

    static final class Rows extends ArrayList<Object> {
        long total = 42;
        transient Runnable interceptor = () -> {};
    }

    static final class Lazy implements Serializable {
        final Object content = new Bean(1, "a");
        transient Supplier<String> text = content::toString;
    }

    @Test
    void aTransientFieldThatCannotBeStoredIsLeftOutWhereverItsObjectIs() {
        Rows rows = new Rows();
        rows.add(new Bean(1, "a"));

        assertThat(hitsFor(new Box<>(rows))).allSatisfy(hit -> {
            assertThat(hit.content()).singleElement().usingRecursiveComparison().isEqualTo(new Bean(1, "a"));
            assertThat(hit.content().total).isEqualTo(42);
        });
        List<Box<Lazy>> hits = hitsFor(new Box<>(new Lazy()));
        assertThat(hits)
                .allSatisfy(hit -> assertThat(hit.content().content)
                        .usingRecursiveComparison()
                        .isEqualTo(new Bean(1, "a")));
        assertThat(hits.get(1).content()).isNotSameAs(hits.get(2).content());
    }

    @Test
    void aTransientFieldThatCanBeStoredIsKept() {
        Rows rows = new Rows();
        rows.interceptor = new Thanks();

        assertThat(hitsFor(new Box<>(rows)))
                .allSatisfy(hit -> assertThat(hit.content().interceptor).isEqualTo(new Thanks()));
    }

    record Thanks() implements Runnable {
        @Override
        public void run() {}
    }

    /** A collection of its own may keep its contents in a transient field, so only a stream of the whole value drops one. */
    static final class Memoizing extends AbstractList<Object> implements Serializable {
        final List<Object> data = mutableList("a");
        transient Supplier<Integer> size = data::size;

        @Override
        public Object get(int index) {
            return data.get(index);
        }

        @Override
        public int size() {
            return data.size();
        }
    }

    @Test
    void aValueThatOnlyJavaSerializationCanStoreIsStoredByIt() {
        List<Memoizing> hits = hitsFor(new Memoizing());

        assertThat(hits).allSatisfy(hit -> assertThat(hit.data).containsExactly("a"));
        assertThat(hits.get(1).data).isNotSameAs(hits.get(2).data);
    }

    record Doubling(int number) implements Serializable {
        Doubling {
            number *= 2;
        }
    }

    @Test
    void aValueThatJavaSerializationWouldChangeTooIsRefused() {
        for (Object changed : List.of(new Lossy(1.5), new Doubling(1))) {
            Memoizing value = new Memoizing();
            value.data.add(changed);

            assertThatExceptionOfType(UnstorableValueException.class).isThrownBy(() -> VALUES.encode(value));
        }
    }

    static final class Relative implements Serializable {
        final List<Relative> relatives = new ArrayList<>();
        transient Supplier<Integer> count = relatives::size;

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            count = () -> relatives.size();
        }
    }

    private static Relative family() {
        Relative one = new Relative();
        Relative other = new Relative();
        one.relatives.add(other);
        other.relatives.add(one);
        return one;
    }

    @Test
    void aCycleThroughSerialFormsComesBack() {
        assertThat(hitsFor(family())).allSatisfy(hit -> {
            assertThat(hit.relatives.get(0).relatives).singleElement().isSameAs(hit);
            assertThat(hit.count.get()).isEqualTo(1);
        });
    }

    @Test
    void theJdksSerializableClassesComeBack() {
        Exception failure = new IllegalStateException("outer", new IOException("inner"));
        TreeSet<String> byLength =
                new TreeSet<>(Comparator.comparing((Function<String, Integer> & Serializable) String::length));
        byLength.addAll(List.of("bb", "c"));

        assertThat(hitsFor(new Box<>(failure))).allSatisfy(hit -> {
            assertThat(hit.content()).hasMessage("outer").hasRootCauseMessage("inner");
            assertThat(hit.content().getStackTrace()).isEqualTo(failure.getStackTrace());
        });
        assertThat(hitsFor(new Box<>(byLength))).allSatisfy(hit -> {
            hit.content().add("aaa");
            assertThat(hit.content()).containsExactly("c", "bb", "aaa");
        });
    }

    static final class Checked implements Serializable {
        final String text = String.valueOf(1);

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
        }
    }

    @Test
    void anImmutableObjectWithASerialFormIsShared() {
        assertThat(Samples.retain(VALUES, List.of(new Checked())).isShared()).isTrue();
    }
}
