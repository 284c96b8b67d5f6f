package io.tagcache.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.promise.Newsroom.Story;
import io.tagcache.testing.Background;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The promises hold through annotated methods, Spring's own among them. */
interface AnnotatedRaces extends Pair {

    Story OLD = new Story("old", 7);
    Story NEW = new Story("new", 7);

    private Newsroom newsroom(int turn) {
        return node(turn).bean(Newsroom.class);
    }

    /** Runs the other call after the method has read or written its value, and before it returns. */
    private static <T> Supplier<T> overtaken(T value, Runnable other) {
        return () -> {
            Background.run(other).join();
            return value;
        };
    }

    private List<BiFunction<String, Supplier<String>, String>> cacheableMethods(int turn) {
        Newsroom newsroom = newsroom(turn);
        return List.of(newsroom::draft, newsroom::untaggedDraft, newsroom::synchronizedDraft);
    }

    @Test
    default void methodThatRacesAnEvictionOfATagOfItsResultIsNotKept() {
        for (int turn = 0; turn < 100; turn++) {
            String id = cacheName() + turn;
            Newsroom editor = newsroom(turn / 2);

            assertThat(newsroom(turn).story(id, overtaken(OLD, () -> editor.renameAuthor(7))))
                    .isEqualTo(OLD);

            assertThat(newsroom(turn).story(id, () -> NEW)).isEqualTo(NEW);
            assertThat(newsroom(turn + 1).story(id, () -> OLD)).isEqualTo(NEW);
        }
    }

    @Test
    default void cacheableThatRacesAnEvictionOrAPutIsNotKept() {
        List<Consumer<String>> writes =
                List.of(newsroom(1)::discardDraft, id -> newsroom(1).saveDraft(id, () -> "new"));
        for (Consumer<String> write : writes) {
            for (var method : cacheableMethods(0)) {
                String id = UUID.randomUUID().toString();

                assertThat(method.apply(id, overtaken("old", () -> write.accept(id))))
                        .isEqualTo("old");

                assertThat(method.apply(id, () -> "new")).isEqualTo("new");
                assertThat(newsroom(1).draft(id, () -> "new")).isEqualTo("new");
            }
        }
    }

    @Test
    default void cacheableThatRacesAnEvictionOfItsTagIsNotKept() {
        newsroom(0).draft(cacheName(), overtaken("old", () -> newsroom(1).editStory(cacheName())));

        assertThat(newsroom(0).draft(cacheName(), () -> "new")).isEqualTo("new");
    }

    @Test
    default void ofTwoOverlappingPutsNeitherCanWinWithAStaleValue() {
        for (int turn = 0; turn < 2; turn++) {
            String id = cacheName() + turn;
            Newsroom other = newsroom(turn);

            // Either method may have written the database last, so only a miss is right in both cases.
            newsroom(0).saveDraft(id, overtaken("slow", () -> other.saveDraft(id, () -> "quick")));

            assertThat(newsroom(0).draft(id, () -> "reloaded")).isEqualTo("reloaded");
            assertThat(newsroom(1).draft(id, () -> "reloaded")).isEqualTo("reloaded");
        }
    }

    @Test
    default void putThatRacesAnEvictionIsNotKept() {
        newsroom(0).saveDraft(cacheName(), overtaken("old", () -> newsroom(1).discardDraft(cacheName())));

        assertThat(newsroom(0).draft(cacheName(), () -> "new")).isEqualTo("new");
    }

    @Test
    default void putThatRacesNothingIsServedOnBothNodes() {
        newsroom(1).draft(cacheName(), () -> "old");

        newsroom(0).saveDraft(cacheName(), () -> "new");

        assertThat(newsroom(0).draft(cacheName(), () -> "needless")).isEqualTo("new");
        assertThat(newsroom(1).draft(cacheName(), () -> "needless")).isEqualTo("new");
    }

    @Test
    default void pageGoesWithAStoryThatAnotherNodeLoaded() {
        String id = cacheName();
        newsroom(1).story(id, () -> OLD);
        Supplier<String> render = () -> newsroom(0).story(id, () -> NEW).text();
        assertThat(newsroom(0).page(id, render)).isEqualTo("old");

        newsroom(1).renameAuthor(7);

        assertThat(newsroom(0).page(id, render)).isEqualTo("new");
    }

    @Test
    default void stampedeOnAnAnnotatedMethodLoadsOnce() {
        AtomicInteger loads = new AtomicInteger();
        Supplier<String> database = () -> "load " + loads.incrementAndGet();

        assertThat(Background.together(16, turn -> newsroom(turn).page(cacheName(), database)))
                .containsOnly("load 1");
        assertThat(Background.together(16, turn -> newsroom(turn).synchronizedDraft(cacheName(), database)))
                .containsOnly("load 2");
    }
}
