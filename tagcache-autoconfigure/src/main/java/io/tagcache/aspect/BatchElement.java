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
    private final ArgumentTags tags;

    /** The slot is null if the call bypasses the cache. */
    BatchElement(Plan plan, Scope scope, @Nullable Slot slot) {
        this.plan = plan;
        this.scope = scope;
        this.slot = slot;
        this.near = slot != null && plan.shape().isBoundToThread()
                ? slot.region().peek(slot.entryKey(), plan.policy())
                : Region.MISS;
        this.tags = isNear() ? new ArgumentTags(plan, scope) : new ArgumentTags(plan, scope).fixedIfAsync();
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
        return tags.get();
    }

    CallTags tagsWith(@Nullable Object value) {
        return tagsOfArguments().withResult(plan, scope, value);
    }

    boolean isVetoed(@Nullable Object value) {
        return slot().operation().vetoes(scope.withResult(plan.resultOf(value)));
    }
}
