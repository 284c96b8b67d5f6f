package io.tagcache.internal.aspect.model;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.aspect.expression.Mistake;
import io.tagcache.internal.aspect.expression.Tag;
import io.tagcache.internal.aspect.expression.Variables;
import io.tagcache.internal.aspect.invoke.MethodScopes;
import io.tagcache.internal.aspect.invoke.ReturnTypeCheck;
import io.tagcache.internal.aspect.invoke.TagTemplates;
import io.tagcache.internal.core.entries.EntryPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** What {@code @CacheTagged} says of one method: on the method, and then on its class and the class's supertypes. */
final class Tagging {

    private final BeanMethod method;
    private final Infrastructure infrastructure;
    private final List<MergedAnnotation<CacheTagged>> onMethod;
    private final List<MergedAnnotation<CacheTagged>> onClass;

    private Tagging(
            BeanMethod method,
            Infrastructure infrastructure,
            List<MergedAnnotation<CacheTagged>> onMethod,
            List<MergedAnnotation<CacheTagged>> onClass) {
        this.method = method;
        this.infrastructure = infrastructure;
        this.onMethod = onMethod;
        this.onClass = onClass;
    }

    static Tagging of(BeanMethod method, Infrastructure infrastructure) {
        MergedAnnotations ofClass = MergedAnnotations.from(method.beanClass(), SearchStrategy.TYPE_HIERARCHY);
        return new Tagging(
                method,
                infrastructure,
                method.find(CacheTagged.class),
                ofClass.stream(CacheTagged.class).toList());
    }

    static Tagging none(BeanMethod method, Infrastructure infrastructure) {
        return new Tagging(method, infrastructure, List.of(), List.of());
    }

    boolean isOnMethod() {
        return !onMethod.isEmpty();
    }

    boolean isPresent() {
        return isOnMethod() || !onClass.isEmpty();
    }

    /** {@return the attribute as the method gives it, or else as its class does, or else empty text} */
    String attribute(String name) {
        return first(all(), name);
    }

    Variables arguments() {
        return method.arguments(isOnMethod() ? onMethod.get(0) : null);
    }

    /** {@return the name of the cache, or empty text for the default} */
    String cache() {
        return infrastructure.resolvePlaceholders("cache", attribute("cache"));
    }

    TagTemplates tags(Variables variables) {
        List<Tag> tags = new ArrayList<>();
        all().flatMap(annotation -> Stream.of(annotation.getStringArray("tags")))
                .distinct()
                .forEach(text -> tags.add(infrastructure.expressions().parseTag(text, variables)));
        return TagTemplates.of(tags);
    }

    /** {@return each tag without its holes; empty text for one whose fixed text only a call can tell} */
    Set<String> fixedTextOfTags() {
        return all().flatMap(annotation -> Stream.of(annotation.getStringArray("tags")))
                .map(String::strip)
                .map(tag -> tag.matches("('|#[^{]).*")
                        ? tag.replaceFirst("^'([^']*)'\\s*\\+\\s*#[\\w.]+$|.*", "$1")
                        : tag.replaceAll("#\\{([^{}]|\\{[^{}]*})*}", ""))
                .collect(Collectors.toSet());
    }

    MethodScopes scopes(TagTemplates tags) {
        return new MethodScopes(method.toString(), holds("scoped"), tags, infrastructure.expressions()::ambientPart);
    }

    EntryPolicy policy(ReturnTypeCheck fit, boolean exclusive, boolean printedKeys) {
        Duration ttl = duration("ttl");
        Duration refreshAfter = duration("refreshAfter");
        if (ttl != null && refreshAfter != null && refreshAfter.compareTo(ttl) >= 0) {
            throw new Mistake(
                    "refreshAfter is not shorter than ttl, so entries would expire before they are refreshed",
                    "Shorten refreshAfter, or lengthen ttl.");
        }
        Duration staleIfError = duration("staleIfError");
        if (refreshAfter == null && refreshesInBackground(onMethod.stream())) {
            throw new Mistake(
                    "it has refreshInBackground, but no refreshAfter",
                    "Set refreshAfter, or remove refreshInBackground.");
        } else if (staleIfError == null && !staleOn(onMethod.stream()).isEmpty()) {
            throw new Mistake("it has staleOn, but no staleIfError", "Set staleIfError, or remove staleOn.");
        }
        // A method that has its own refreshAfter may depend on its caller's thread, whatever its class says.
        boolean ownRefresh = !first(onMethod.stream(), "refreshAfter").isEmpty();
        return new EntryPolicy(
                fit,
                exclusive,
                ttl == null ? 0 : EntryPolicy.nanos(ttl),
                refreshAfter == null ? Long.MAX_VALUE : EntryPolicy.nanos(refreshAfter),
                refreshesInBackground(ownRefresh ? onMethod.stream() : all()),
                staleIfError == null ? 0 : EntryPolicy.nanos(staleIfError),
                staleOn(all()),
                printedKeys,
                holds("derived"),
                holds("scoped"),
                holds("copy"));
    }

    private boolean holds(String attribute) {
        return all().allMatch(annotation -> annotation.getBoolean(attribute));
    }

    private static boolean refreshesInBackground(Stream<MergedAnnotation<CacheTagged>> annotations) {
        return annotations.anyMatch(annotation -> annotation.getBoolean("refreshInBackground"));
    }

    private static List<Class<?>> staleOn(Stream<MergedAnnotation<CacheTagged>> annotations) {
        return annotations
                .map(annotation -> List.<Class<?>>of(annotation.getClassArray("staleOn")))
                .filter(types -> !types.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private Stream<MergedAnnotation<CacheTagged>> all() {
        return Stream.concat(onMethod.stream(), onClass.stream());
    }

    /** Refuses the attributes that have no meaning for a whole class. */
    void checkClass() {
        refuse(onClass, "on its class", "Set it on each method.", "key", "keys", "condition", "unless");
    }

    /** Refuses the attributes whose job Spring's annotation already has. */
    void checkBesideSpring() {
        String fix = "Say it in Spring's annotation, or remove that and let @CacheTagged cache the method.";
        refuse(onMethod, "beside @Cacheable or @CachePut", fix, "cache", "key", "keys", "condition", "unless");
    }

    private @Nullable Duration duration(String name) {
        return Durations.parse(name, infrastructure.resolvePlaceholders(name, attribute(name)));
    }

    private static void refuse(List<MergedAnnotation<CacheTagged>> found, String where, String fix, String... names) {
        for (String name : names) {
            if (!first(found.stream(), name).isEmpty()) {
                throw new Mistake("@CacheTagged " + where + " cannot have '" + name + "'", fix);
            }
        }
    }

    private static String first(Stream<MergedAnnotation<CacheTagged>> annotations, String name) {
        return annotations
                .map(annotation -> annotation.getString(name).strip())
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
    }
}
