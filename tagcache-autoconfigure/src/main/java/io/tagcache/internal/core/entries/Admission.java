package io.tagcache.internal.core.entries;

import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.Doubt.Excuse;
import io.tagcache.internal.core.scopes.CacheScopes;
import io.tagcache.internal.store.Scope;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides from what a load has collected whether its result is cached, and in which scope. */
public final class Admission {

    private Admission() {}

    /** Takes out of what a load has collected the doubts and reads that the settings of its method and cache excuse. */
    public static Collected excuse(Collected collected, KeyInCache key, @Nullable Object value, EntryPolicy policy) {
        CacheCore cache = key.cache();
        Collected left = collected;
        if (left.hasDoubt(Excuse.TTL)) {
            if (!policy.derived() || !cache.settings().derived()) {
                left = left.excusing(Excuse.TTL);
            } else if (policy.ttl() != 0 || cache.settings().hasOwnTtl()) {
                left = left.excusing(Excuse.TTL).expiringIn(cache.writer().ttlOf(key, value, policy));
            }
        }
        boolean dependsOnCaller =
                left.hasDoubt(Excuse.UNSCOPED) || !left.scoped().reads().isEmpty();
        if (dependsOnCaller && !(policy.scoped() && cache.scopes().isEnabled())) {
            left = left.excusing(Excuse.UNSCOPED).withScoped(cache.scopes().withoutNoticed(left.scoped()));
        }
        return left;
    }

    /**
     * Returns the key to store a result under, whose scope has all that the load read. If there is none, it counts and
     * logs why, and returns null.
     *
     * @param excused what {@link #excuse} has left
     * @param adopt makes the part of that name part of the method's later keys, and says whether it could
     */
    public static @Nullable KeyInCache admit(
            KeyInCache key, Collected excused, String method, Predicate<String> adopt) {
        CacheCore cache = key.cache();
        CacheScopes scopes = cache.scopes();
        if (!excused.doubts().isEmpty()) {
            for (Doubt doubt : excused.doubts()) {
                if (!doubt.isQuiet()) {
                    scopes.warn(method, doubt.excuse(), doubt.cause() + " " + doubt.fix());
                }
            }
            cache.counters().count(excused.hasDoubt(Excuse.UNSCOPED) ? NotStored.SCOPE : NotStored.UNSAFE_LOAD);
            return null;
        }
        Scope scope = scopes.widen(key.key().scope(), excused.scoped(), adopt);
        String problem = excused.scoped().problemIn(scope);
        if (problem != null) {
            scopes.warn(method, Excuse.UNSCOPED, problem);
            cache.counters().count(NotStored.SCOPE);
            return null;
        }
        return scope.equals(key.key().scope())
                ? key
                : new KeyInCache(cache, key.key().in(scope), key.given());
    }

    /** Returns whether the other callers of the key may be given the load's failure, which may tell of what it read. */
    public static boolean sharesFailure(KeyInCache key, Collected excused) {
        return !excused.hasDoubt(Excuse.UNSCOPED)
                && excused.scoped().problemIn(key.key().scope()) == null;
    }
}
