package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.internal.core.loading.Computed;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/**
 * The tags of one call, or of one element of a batch.
 *
 * @param known those that could be evaluated
 * @param failed whether one could not, so that nothing built from the value may be cached either
 * @param lacksResult whether one needs a result and there is none, so that nothing could evict the entry
 */
record CallTags(List<String> known, boolean failed, boolean lacksResult) {

    static CallTags fromArguments(MethodPlan plan, ExpressionRoot root) {
        List<String> tags = new ArrayList<>(plan.tags().fromArguments().size());
        boolean complete = TagTemplates.evaluate(
                plan.tags().fromArguments(), root, plan.tagLimits(), tags, plan.problems()::failedTag);
        return new CallTags(tags, !complete, false);
    }

    CallTags withResult(MethodPlan plan, ExpressionRoot root, @Nullable Object value) {
        Object result = ObjectUtils.unwrapOptional(value);
        if (plan.tags().fromResult().isEmpty()) {
            return this;
        } else if (result == null) {
            return new CallTags(known, failed, true);
        }
        List<String> tags = new ArrayList<>(known);
        boolean complete = TagTemplates.evaluate(
                plan.tags().fromResult(), root.withResult(result), plan.tagLimits(), tags, plan.problems()::failedTag);
        return new CallTags(tags, failed || !complete, false);
    }

    /** {@return these tags and those of a later look at the same arguments, which alone says whether any failed} */
    CallTags and(CallTags later) {
        return new CallTags(
                Stream.concat(known.stream(), later.known.stream()).distinct().toList(), later.failed, false);
    }

    /**
     * {@return a value with these tags, to be cached under those keys if the tags allow it} If one of them failed, the load and
     * those around it are kept out of the cache.
     */
    Computed.Value of(@Nullable Object value, List<KeyInCache> keys, Load load) {
        if (failed) {
            load.spoil();
        }
        return failed || lacksResult
                ? new Computed.Value(
                        value, known, List.of(), failed ? NotStored.TAG_FAILED : NotStored.NO_RESULT_FOR_TAGS)
                : new Computed.Value(value, known, keys, NotStored.UNLESS);
    }
}
