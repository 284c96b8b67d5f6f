package io.tagcache.internal.aspect.model;

import io.tagcache.internal.aspect.expression.Mistake;
import io.tagcache.internal.aspect.invoke.KeyRule;
import io.tagcache.internal.aspect.invoke.ReturnAdapter;
import io.tagcache.internal.aspect.invoke.ReturnTypeCheck;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * How a method reads a cache, which is what a batch method must know to share entries with a single-item one.
 *
 * @param method the method
 * @param cache the cache's name
 * @param keys how its keys are made
 * @param batch whether it is a batch method
 * @param key its default key, if that is what it has and it is written for {@code @CacheTagged}
 * @param tagging its tags
 * @param valueType the type of one cached value
 */
record CacheUse(
        BeanMethod method,
        String cache,
        Keys keys,
        boolean batch,
        @Nullable DefaultKey key,
        Tagging tagging,
        ResolvableType valueType) {

    static ReturnTypeCheck fitFor(ReturnAdapter adapter, List<CacheUse> uses, Infrastructure infrastructure) {
        boolean batched = !adapter.expressesAbsence()
                && uses.stream()
                        .flatMap(use -> use.others(infrastructure).stream())
                        .anyMatch(CacheUse::batch);
        return new ReturnTypeCheck(adapter.valueType(), batched);
    }

    /** {@return the key of an element of this batch method, given the arguments of the call for that element alone} */
    KeyRule sharedKey(Infrastructure infrastructure) {
        List<CacheUse> others = others(infrastructure);
        List<CacheUse> singles = singles(infrastructure).toList();
        for (CacheUse single : singles) {
            if (single.keys == Keys.METHOD_AND_ARGUMENTS && single.key != null) {
                if (singles.size() > 1) {
                    throw new Mistake(
                            "it could share the entries of any of " + namesOf(singles) + " in cache '" + cache + "'",
                            "Give the methods that it should share with a key, such as key = \"#id\", or move the others"
                                    + " to another cache.");
                }
                return single.key.rule();
            }
        }
        List<CacheUse> clashing = others.stream()
                .filter(other -> other.batch && takesSameArguments(other) && !hasSameValues(other))
                .toList();
        if (singles.isEmpty() && !clashing.isEmpty()) {
            throw new Mistake(
                    namesOf(clashing) + " stores other values under the same keys in cache '" + cache + "'",
                    "Give each batch method a cache of its own.");
        }
        return KeyRule.SIMPLE;
    }

    /** {@return the single-item methods that may store the entries of this batch method's elements} */
    Stream<CacheUse> singles(Infrastructure infrastructure) {
        return others(infrastructure).stream().filter(this::canShareWith);
    }

    /** An entry has the tags of the method that stored it, so one that lacks a tag would survive that tag's eviction. */
    void requireSameTags(CacheUse other) {
        Set<String> own = tagging.fixedTextOfTags();
        Set<String> others = other.tagging.fixedTextOfTags();
        if (!own.equals(others) && !own.contains("") && !others.contains("")) {
            throw new Mistake(
                    "it shares the entries of " + other.method + " in cache '" + cache
                            + "' but has other tags, so an eviction would miss the entries that one of them stored",
                    "Give both methods the same tags, or each a cache of its own.");
        }
    }

    private List<CacheUse> others(Infrastructure infrastructure) {
        return infrastructure
                .cachedMethods()
                .flatMap(other -> other.uses().stream())
                .filter(other -> other.cache.equals(cache) && !other.equals(this))
                .toList();
    }

    private boolean canShareWith(CacheUse other) {
        return !other.batch && hasSameValues(other) && (other.keys == Keys.PLAIN || takesSameArguments(other));
    }

    private boolean takesSameArguments(CacheUse other) {
        return key != null && other.key != null && key.argumentTypes().equals(other.key.argumentTypes());
    }

    private boolean hasSameValues(CacheUse other) {
        return nameOf(valueType).equals(nameOf(other.valueType));
    }

    private static String nameOf(ResolvableType type) {
        Class<?> raw = type.toClass();
        return raw.isPrimitive() ? ClassUtils.resolvePrimitiveIfNecessary(raw).getName() : type.toString();
    }

    private static String namesOf(List<CacheUse> uses) {
        return uses.stream().map(use -> use.method.toString()).sorted().collect(Collectors.joining(", "));
    }

    enum Keys {
        /** An argument as it is, or Spring's default key. */
        PLAIN,
        METHOD_AND_ARGUMENTS,
        COMPUTED
    }

    /**
     * A default key.
     *
     * @param rule makes it
     * @param argumentTypes the boxed types of what it is made from, with an element in place of a batch's collection
     */
    record DefaultKey(KeyRule rule, List<Class<?>> argumentTypes) {}
}
