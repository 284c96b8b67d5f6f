package io.tagcache.load;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.load.Stores.newKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tagcache.CacheTags;
import io.tagcache.TagCache;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.load.Stores.Kind;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RecordingTest {

    private static final Stores STORES = new Stores(node -> node.beans(Work.class));

    private final String key = newKey();
    private final TagCache cache = STORES.on(Kind.REDIS).cache(key);

    @AfterAll
    static void stop() {
        STORES.close();
    }

    static Stream<Arguments> cases() {
        return Stores.cases(Kind.values());
    }

    private static Set<String> recorded(Runnable reads) {
        try (CacheTags.Recording recording = CacheTags.record()) {
            reads.run();
            return recording.tags();
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aMissAndAHitGiveTheSameNamedAddedAndInheritedTags(Kind store, Form form) {
        Node node = STORES.on(store);
        Runnable read = () -> form.call(node, key, () -> {
            CacheTags.add("added {ü}%");
            return node.cache("inner").get(key, tags("inherited"), () -> "value");
        });

        assertThat(recorded(read)).containsExactlyInAnyOrder(key, "added {ü}%", "inherited");
        assertThat(recorded(read)).containsExactlyInAnyOrder(key, "added {ü}%", "inherited");
    }

    @Test
    void aRecordingInsideALoadOrAnotherRecordingTakesNoTagFromIt() {
        cache.put("inner", "value", tags("inner"));

        Set<String> outer = recorded(() -> {
            CacheTags.add("outer");
            cache.get("page", () -> {
                assertThat(recorded(() -> cache.get("inner"))).containsExactly("inner");
                return "page";
            });
        });
        STORES.on(Kind.REDIS).manager().evictTags("inner");

        assertThat(outer).containsExactlyInAnyOrder("outer", "inner");
        assertThat(cache.get("page")).isNull();
    }

    @Test
    void otherThreadsAndLaterCallsAreNotRecorded() {
        CacheTags.Recording recording = CacheTags.record();
        try (recording) {
            Background.run(() -> cache.get(1, tags("elsewhere"), () -> "value")).join();
            cache.get(2, tags("during"), () -> "value");
        }
        cache.get(3, tags("later"), () -> "value");

        assertThat(recording.tags()).containsExactly("during");
    }

    @Test
    void closingTwiceOrOutOfOrderLeavesNothingOnTheThread() {
        CacheTags.Recording outer = CacheTags.record();
        CacheTags.Recording inner = CacheTags.record();
        assertThatIllegalStateException()
                .isThrownBy(() -> Background.run(inner::close).join());

        outer.close();
        inner.close();
        outer.close();

        assertThat(CurrentLoad.get()).isNull();
    }
}
