package io.tagcache.internal.core.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.store.Store;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Sends several requests to the store at once. */
public final class RoundTrip {

    private RoundTrip() {}

    /**
     * Sends one request for each item in one round trip, and returns a future that completes when all are answered. The
     * store holds back every caller's requests meanwhile, so the function must be quick and run none of the users' code.
     */
    public static <T> CompletableFuture<?> send(Store store, List<T> items, Function<T, CompletableFuture<?>> send) {
        if (items.size() <= 1) {
            return items.isEmpty() ? completedFuture(true) : send.apply(items.get(0));
        }
        CompletableFuture<?>[] answers = new CompletableFuture<?>[items.size()];
        store.together(() -> Arrays.setAll(answers, i -> send.apply(items.get(i))));
        return CompletableFuture.allOf(answers);
    }
}
