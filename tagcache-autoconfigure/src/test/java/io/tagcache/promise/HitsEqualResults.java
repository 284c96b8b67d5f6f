package io.tagcache.promise;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCache;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;

/** A hit equals what the method returned, and no caller can change another's copy. */
interface HitsEqualResults extends Pair {

    record Article(long id, String title, Instant published, List<String> topics) {}

    private static Article article() {
        return new Article(7, "Tides", Instant.ofEpochSecond(1, 2), new ArrayList<>(List.of("sea")));
    }

    @Test
    default void hitHasTheTypeAndContentOfTheResult() {
        Page<Article> page = new PageImpl<>(
                List.of(article()),
                PageRequest.of(2, 1, Sort.by(Sort.Order.desc("title").ignoreCase())),
                40);
        List<Object> results = List.of(article(), Stream.of(1L, null, 3).toList(), page, Map.of(1L, Set.of('a')), 7L);

        for (Object result : results) {
            int key = results.indexOf(result);
            here().get(key, () -> result);
            awaitFills();

            assertThat(everywhere(key)).containsOnly(result).allMatch(hit -> hit.getClass() == result.getClass());
        }
    }

    @Test
    default void changingWhatAMissOrAHitReturnedChangesNothingForTheNextCaller() {
        for (int turn = 0; turn < 6; turn++) {
            Article article = on(turn).get("key", HitsEqualResults::article);

            assertThat(article).isEqualTo(article());
            article.topics().add("changed");
        }
    }

    @Test
    default void changingAValueAfterWritingItChangesNothing() {
        Article put = article();
        Article replacement = article();
        here().put("put", put);
        here().put("replaced", put);
        here().update("replaced", Article.class, old -> replacement);

        put.topics().clear();
        replacement.topics().clear();

        assertThat(everywhere("put")).containsOnly(article());
        assertThat(everywhere("replaced")).containsOnly(article());
    }

    @Test
    default void arraysAndMutableElementsOfImmutableListsAreCopied() {
        for (int turn = 0; turn < 4; turn++) {
            int[] array = on(turn).get("array", () -> new int[] {1});
            List<int[]> list = on(turn).get("list", () -> List.of(new int[] {1}));

            assertThat(array[0]++).isOne();
            assertThat(list.get(0)[0]++).isOne();
        }
    }

    @Test
    default void callersThatShareALoadGetCopiesOfTheirOwn() {
        Gate gate = new Gate();
        Function<TagCache, Callable<List<String>>> caller = cache -> () -> {
            List<String> topics =
                    cache.get("key", () -> gate.passWith(article())).topics();
            topics.add("mine");
            return topics;
        };
        List<Background<List<String>>> callers = new ArrayList<>(List.of(Background.call(caller.apply(here()))));
        gate.awaitReached();
        IntStream.range(1, 6).forEach(turn -> callers.add(Background.waiter(on(turn), caller.apply(on(turn)))));

        gate.open();

        assertThat(callers.stream().map(Background::join)).allMatch(List.of("sea", "mine")::equals);
    }
}
