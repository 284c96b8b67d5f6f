package io.tagcache.internal.core.loading;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.Hit;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Found;
import io.tagcache.internal.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Hides the failure of a load behind cached values: the hit that was being refreshed, or an expired value under {@code
 * staleIfError}. The call fails unless every value has one.
 */
final class FailureFallback {

    static final String NOT_REFRESHED = "the cached value is not refreshed";

    private final Store store;
    private final ReadFlow flow;
    private final CallContext call;
    private final Throwable failure;
    private final FailureKind kind;

    FailureFallback(Store store, ReadFlow flow, Throwable failure, FailureKind kind) {
        this.store = store;
        this.flow = flow;
        this.call = flow.call;
        this.failure = failure;
        this.kind = kind;
    }

    CompletableFuture<?> cover(List<ValueLookup> values) {
        List<KeyLookup> expired = new ArrayList<>();
        List<ValueLookup> uncovered = new ArrayList<>();
        boolean possible = !values.isEmpty() && !flow.request.alwaysLoads();
        for (ValueLookup value : values) {
            KeyLookup last = value.last();
            if (last != null && last.hit != null && (kind == FailureKind.FAULT || kind == FailureKind.CLIENT_ERROR)) {
                value.value = last.hit.value();
            } else {
                possible &= last != null
                        && kind == FailureKind.FAULT
                        && flow.request.putsInto() == null
                        && allowsExpired(value.wanted.policy());
                uncovered.add(value);
                expired.addAll(value.lookups);
            }
        }
        if (!possible) {
            flow.fail(failure);
            return completedFuture(true);
        }
        // The entries are read again, since they may have been evicted while the load ran.
        Map<KeyLookup, CompletableFuture<Found>> answers = new HashMap<>();
        CompletableFuture<?> read = store.together(
                expired, lookup -> answers.computeIfAbsent(lookup, unused -> store.read(lookup.key.key(), List.of())));
        return call.resume(read).thenRun(() -> {
            if (uncovered.isEmpty()) {
                flow.loader().failureHidden(NOT_REFRESHED, failure);
            } else if (uncovered.stream().allMatch(value -> takeExpired(value, answers))) {
                // The enclosing load must not be cached, or an expired value would live on in it for a full TTL.
                call.spoilEnclosingLoad();
                flow.loader().failureHidden("an expired value stands in for its result", failure);
            } else {
                flow.fail(failure);
            }
        });
    }

    private boolean allowsExpired(EntryPolicy policy) {
        return policy.staleIfError() > 0
                && (policy.staleOn().isEmpty()
                        || FailureKind.withCauses(failure)
                                .anyMatch(cause -> policy.staleOn().stream().anyMatch(type -> type.isInstance(cause))));
    }

    private boolean takeExpired(ValueLookup value, Map<KeyLookup, CompletableFuture<Found>> answers) {
        for (KeyLookup lookup : value.lookups) {
            Entry entry = Objects.requireNonNull(answers.get(lookup)).join().entry();
            Hit hit = entry == null || !entry.header().isKept(System.nanoTime())
                    ? null
                    : lookup.key.cache().reader().visible(lookup.key.key(), entry, false, value.wanted.policy(), call);
            if (hit != null && !hit.detached()) {
                value.value = hit.value();
                return true;
            }
        }
        return false;
    }
}
