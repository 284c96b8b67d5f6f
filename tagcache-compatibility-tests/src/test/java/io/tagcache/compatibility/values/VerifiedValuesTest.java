package io.tagcache.compatibility.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.StaleValueException;
import io.tagcache.TagCache;
import io.tagcache.testing.Node;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Verification tells the values of libraries apart by their content, and by nothing else. */
class VerifiedValuesTest {

    private static Node node;

    @BeforeAll
    static void start() {
        node = Node.local()
                .properties("tagcache.verify.rate=1", "tagcache.verify.on-stale=fail")
                .start();
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    static Set<String> samples() {
        return Samples.ALL.keySet();
    }

    @ParameterizedTest
    @MethodSource("samples")
    void anEqualResultMatchesAndAnotherIsStale(String name) {
        Samples.Factory sample = Samples.ALL.get(name);
        TagCache cache = node.cache(name);
        for (int call = 0; call < 2; call++) {
            assertThat((Object) cache.get(1, () -> sample.make(1))).isNotNull();
        }

        assertThatExceptionOfType(StaleValueException.class).isThrownBy(() -> cache.get(1, () -> sample.make(2)));
    }
}
