package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.loading.Computed;
import io.tagcache.internal.core.loading.ReadRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One value of a call: its whole result, or one element of a batch. */
final class WantedValue {

    private final MethodPlan plan;
    private final ExpressionRoot root;
    private final List<ResolvedKey> keys;
    private @Nullable CallTags tags;

    /** Takes what the value's tags see, and where to look for it, in order. */
    WantedValue(MethodPlan plan, ExpressionRoot root, List<ResolvedKey> keys) {
        this.plan = plan;
        this.root = root;
        this.keys = keys;
        KeyInCache first = keys.isEmpty() ? null : keys.get(0).fixed();
        boolean mayLoadLater = !plan.adapter().isBlocking() || plan.policy().refreshInBackground();
        if (mayLoadLater || first == null || plan.manager().store().usesKnownTags(first.key())) {
            this.tags = CallTags.fromArguments(plan, root);
        }
    }

    ExpressionRoot root() {
        return root;
    }

    List<ResolvedKey> keys() {
        return keys;
    }

    /**
     * {@return the tags of the arguments} A hit may need none, so they are evaluated late if that is still on the calling
     * thread. It must be before the method can change its arguments.
     */
    CallTags tags() {
        if (tags == null) {
            tags = CallTags.fromArguments(plan, root);
        }
        return tags;
    }

    /** {@return the same value in the scope of the subscriber on this thread} */
    WantedValue forSubscriber() {
        List<ResolvedKey> own = new ArrayList<>(keys.size());
        for (ResolvedKey key : keys) {
            ResolvedKey scoped = key.forSubscriber(plan);
            if (scoped != null) {
                own.add(scoped);
            }
        }
        return new WantedValue(plan, plan.scopes().capture(root), own);
    }

    private boolean hasNoNamedTags() {
        return plan.tags().fromArguments().isEmpty() && plan.tags().fromResult().isEmpty();
    }

    ReadRequest.Wanted request() {
        List<KeyInCache> fixed = keys.size() == 1
                ? List.of(keys.get(0).fixed())
                : keys.stream().map(ResolvedKey::fixed).toList();
        return new ReadRequest.Wanted(fixed, tags == null ? List.of() : tags.known(), plan.policy());
    }

    /**
     * {@return the value as loaded, with all its tags and the keys that {@code unless} leaves}
     *
     * @param result what expressions see as the result
     * @param cached what the cache would hold
     * @param cacheable false if it is not to be cached in any case
     */
    Computed.Value loaded(@Nullable Object result, @Nullable Object cached, boolean cacheable, Load load) {
        if (keys.isEmpty()) {
            // With no key to say so, the tags still tell the enclosing load that the result depends on its caller.
            load.dependOn(plan.scopes().readTags(root));
        }
        List<KeyInCache> allowed = new ArrayList<>(keys.size());
        for (ResolvedKey key : keys) {
            if (cacheable && !key.operation().vetoes(key.root().withResult(plan.resultOf(result)))) {
                allowed.add(key.fixed());
                if (load.reads() != null && hasNoNamedTags() && RowArguments.arePartlyIn(key)) {
                    load.doubt(RowArguments.DOUBT);
                }
            }
        }
        return tags().withResult(plan, root, result).of(cached, allowed, load);
    }
}
