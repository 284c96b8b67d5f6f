package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.AmbientPart;
import io.tagcache.internal.aspect.expression.CallExpression;
import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.NotStored;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * One thing that an annotation does to its caches.
 *
 * @param kind what it does
 * @param caches its caches, or none if they depend on the call
 * @param resolver gives its caches for a call
 * @param key gives its key for a call, or null for all entries
 * @param condition whether it applies to a call
 * @param unless whether it leaves a result out
 * @param keyUsesResult whether its key names {@code #result}
 */
public record Operation(
        Kind kind,
        List<? extends Cache> caches,
        Function<ExpressionRoot, Collection<? extends Cache>> resolver,
        @Nullable KeyRule key,
        @Nullable CallExpression condition,
        @Nullable CallExpression unless,
        boolean keyUsesResult) {

    /** {@return the operation of {@code @CacheTagged} alone} */
    public static Operation read(
            DefaultTagCache cache, KeyRule key, @Nullable CallExpression condition, @Nullable CallExpression unless) {
        List<Cache> caches = List.of(cache);
        return new Operation(Kind.READ, caches, root -> caches, key, condition, unless, false);
    }

    static CacheCore coreOf(Cache cache) {
        return ((DefaultTagCache) cache).core();
    }

    public static boolean areOurs(Collection<? extends Cache> caches) {
        return caches.stream().allMatch(DefaultTagCache.class::isInstance);
    }

    List<AmbientPart> ambientParts() {
        return key instanceof KeyRule.Ambient ambient ? ambient.parts() : List.of();
    }

    boolean applies(ExpressionRoot root) {
        return condition == null || condition.holds(root);
    }

    /** {@return whether a read applies to the call} Its caches count one that does not. */
    boolean reads(ExpressionRoot root) {
        boolean applies = applies(root);
        if (!applies) {
            root.getCaches().forEach(cache -> coreOf(cache).counters().count(NotStored.CONDITION));
        }
        return applies;
    }

    boolean usesResult() {
        return keyUsesResult || (condition != null && condition.usesResult());
    }

    boolean vetoes(ExpressionRoot root) {
        return unless != null && unless.holds(root);
    }

    @Nullable
    Object keyFor(ExpressionRoot root) {
        return key == null ? null : key.keyFor(root);
    }

    public enum Kind {
        READ,
        PUT,
        EVICT_BEFORE,
        EVICT_AFTER;

        public boolean stores() {
            return this == READ || this == PUT;
        }
    }
}
