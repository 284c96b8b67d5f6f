package io.tagcache.aspect;

import io.tagcache.aspect.expression.Scope;
import io.tagcache.core.Region;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One element of a batch call. */
final class BatchElement {

    private final Plan plan;
    private final Scope scope;
    private final @Nullable Slot slot;
    private final @Nullable Object near;
    private volatile @Nullable CallTags tags;

    /** The slot is null if the call bypasses the cache. */
    BatchElement(Plan plan, Scope scope, @Nullable Slot slot) {
        this.plan = plan;
        this.scope = scope;
        this.slot = slot;
        this.near = slot != null && plan.shape().isBoundToThread()
                ? slot.region().peek(slot.entryKey(), plan.policy())
                : Region.MISS;
        // A hit needs no tags, but another thread may not be able to evaluate them.
        this.tags = plan.shape().isBlocking() || isNear() ? null : CallTags.fromArguments(plan, scope);
    }

    /** {@return whether the near cache has answered already} */
    boolean isNear() {
        return near != Region.MISS;
    }

    @Nullable
    Object nearValue() {
        return near;
    }

    Slot slot() {
        return Objects.requireNonNull(slot);
    }

    CallTags tagsOfArguments() {
        CallTags known = tags;
        if (known == null) {
            known = CallTags.fromArguments(plan, scope);
            tags = known;
        }
        return known;
    }

    CallTags tagsWith(@Nullable Object value) {
        return tagsOfArguments().withResult(plan, scope, value);
    }

    boolean isVetoed(@Nullable Object value) {
        return slot().operation().vetoes(scope.withResult(plan.resultOf(value)));
    }
}
