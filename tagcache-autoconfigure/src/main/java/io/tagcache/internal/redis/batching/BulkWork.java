package io.tagcache.internal.redis.batching;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.store.Futures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Sends the requests of a large job in small parts, of which few are in flight. Callers' requests get in between, and this
 * JVM serves them while Redis works on a part.
 */
public final class BulkWork {
    /** A part holds up the server for about half a millisecond. */
    private static final int PART_WEIGHT = 64;

    /** With one part in flight, the job would advance only once in each round trip. */
    private static final int LANES = 2;

    private BulkWork() {}

    /** Completes when every item is answered. Weights are in the units of {@link ScriptStep#weighing}. */
    public static <T> CompletableFuture<?> send(
            Pipeline pipeline,
            Collection<T> items,
            ToIntFunction<T> weigher,
            Function<T, CompletableFuture<Boolean>> request) {
        CompletableFuture<?>[] lanes = new CompletableFuture<?>[LANES];
        Arrays.fill(lanes, completedFuture(true));
        int next = 0;
        for (List<T> part : parts(items, weigher)) {
            lanes[next] = lanes[next].thenCompose(earlier -> pipeline.inOrder(() -> Futures.each(part, request)));
            next = (next + 1) % LANES;
        }
        return CompletableFuture.allOf(lanes);
    }

    private static <T> List<List<T>> parts(Collection<T> items, ToIntFunction<T> weigher) {
        List<List<T>> parts = new ArrayList<>();
        int weight = PART_WEIGHT;
        for (T item : items) {
            if (weight >= PART_WEIGHT) {
                parts.add(new ArrayList<>());
                weight = 0;
            }
            parts.get(parts.size() - 1).add(item);
            weight += weigher.applyAsInt(item);
        }
        return parts;
    }
}
