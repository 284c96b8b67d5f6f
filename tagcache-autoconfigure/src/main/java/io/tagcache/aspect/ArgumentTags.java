package io.tagcache.aspect;

import io.tagcache.aspect.expression.Scope;
import org.jspecify.annotations.Nullable;

/**
 * The tags of a call's arguments, evaluated when they are first needed, since a hit may need none. That must happen on
 * the calling thread, and before the method can change its arguments.
 */
final class ArgumentTags {

    private final Plan plan;
    private final Scope scope;
    private volatile @Nullable CallTags tags;

    ArgumentTags(Plan plan, Scope scope) {
        this.plan = plan;
        this.scope = scope;
    }

    /** {@return these tags, evaluated now if the call will go on on another thread} */
    ArgumentTags fixedIfAsync() {
        if (!plan.shape().isBlocking()) {
            get();
        }
        return this;
    }

    CallTags get() {
        CallTags known = tags;
        if (known == null) {
            known = CallTags.fromArguments(plan, scope);
            tags = known;
        }
        return known;
    }
}
