package io.tagcache.internal.aspect.model;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.internal.aspect.invoke.EvictTagsInterceptor;
import io.tagcache.internal.aspect.invoke.EvictTagsRule;
import io.tagcache.internal.aspect.invoke.ReturnAdapter;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.annotation.MergedAnnotation;

/** The advisors of one bean, which all instances of a prototype or scoped bean share. */
final class BeanAdvice {

    private final List<CachedMethod> cached = new ArrayList<>();
    private final List<Advisor> readers = new ArrayList<>();
    private final List<Advisor> writers = new ArrayList<>();

    private final Infrastructure infrastructure;

    /** The methods that have tags, their own or their class's, for whatever they store. */
    private final List<BeanMethod> tagged = new ArrayList<>();

    /** The methods that would silently lose our annotations if a proxy could not reach them. */
    private final List<BeanMethod> annotated = new ArrayList<>();

    /**
     * The target class is the one that Spring looks for its annotations in, which for a repository is not the bean's.
     */
    BeanAdvice(
            String beanName,
            Class<?> beanClass,
            Class<?> targetClass,
            @Nullable CacheInterceptor interceptor,
            Infrastructure infrastructure) {
        this.infrastructure = infrastructure;
        List<BeanMethod> methods = BeanMethod.allOf(beanClass);
        for (BeanMethod method : methods) {
            Tagging tagging = Tagging.of(method, infrastructure);
            SpringOperations springs = method.barrier(false) == null
                    ? SpringOperations.of(method, targetClass, interceptor, infrastructure)
                    : null;
            if (tagging.isPresent()) {
                tagged.add(method);
            }
            if (springs != null
                    || tagging.isOnMethod()
                    || (tagging.isPresent() && interceptor == null && method.storesBySpring())) {
                if (tagging.isOnMethod()) {
                    checkModifiers(method, false);
                }
                MethodName name = new MethodName(beanName, method, isOverloaded(method, methods));
                add(method.read(() -> new CachedMethod(name, tagging, springs, infrastructure)));
            }
            // After its @CachePut, if any, and so inside it: the put follows the eviction.
            List<MergedAnnotation<EvictTags>> evictions = method.find(EvictTags.class);
            if (!evictions.isEmpty()) {
                addAnnotated(method);
                writers.add(AdviceChain.advisor(
                        method::isCalledAs, method.read(() -> evicting(method, evictions, infrastructure))));
            }
        }
    }

    private static EvictTagsInterceptor evicting(
            BeanMethod method, List<MergedAnnotation<EvictTags>> annotations, Infrastructure infrastructure) {
        ReturnAdapter adapter = method.adapter();
        List<EvictTagsRule> rules = annotations.stream()
                .map(annotation -> EvictTagsRule.of(
                        annotation, method.arguments(annotation), adapter, infrastructure.expressions()))
                .toList();
        return new EvictTagsInterceptor(
                method.toString(), adapter, rules, () -> method.read(() -> infrastructure.managerAllowing(null)));
    }

    private static boolean isOverloaded(BeanMethod method, List<BeanMethod> all) {
        String name = method.declaration().getName();
        return all.stream()
                        .filter(other -> other.declaration().getName().equals(name))
                        .filter(other -> !other.find(CacheTagged.class).isEmpty())
                        .count()
                > 1;
    }

    private void add(CachedMethod method) {
        if (method.isTagged()) {
            addAnnotated(method.method());
        }
        cached.add(method);
        (method.reads() ? readers : writers).add(AdviceChain.advisor(method::takes, method));
    }

    private void addAnnotated(BeanMethod method) {
        if (method.isSuspending() && !ReturnAdapter.COROUTINES) {
            throw method.invalid(
                    "it is a Kotlin suspend function, and Spring lacks the libraries to run advice around one",
                    "Add org.jetbrains.kotlinx:kotlinx-coroutines-reactor and org.jetbrains.kotlin:kotlin-reflect.");
        }
        checkModifiers(method, false);
        annotated.add(method);
    }

    /**
     * Refuses a method that the proxy cannot reach.
     *
     * @param interfaces those of a JDK proxy, or null for a class proxy
     */
    void checkReach(@Nullable List<Class<?>> interfaces) {
        for (BeanMethod method : annotated) {
            if (interfaces == null) {
                checkModifiers(method, true);
            } else if (method.declarations().stream().noneMatch(declared -> isIn(interfaces, declared))) {
                throw method.invalid(
                        "no interface of the bean declares it, so its JDK proxy cannot reach it",
                        "Declare it in an interface, or set spring.aop.proxy-target-class=true.");
            }
        }
    }

    private static boolean isIn(List<Class<?>> interfaces, Method declared) {
        return declared.getDeclaringClass().isInterface()
                && interfaces.stream().anyMatch(declared.getDeclaringClass()::isAssignableFrom);
    }

    private static void checkModifiers(BeanMethod method, boolean classProxy) {
        String barrier = method.barrier(classProxy);
        if (barrier != null) {
            throw method.invalid(
                    "it is " + barrier + ", so no proxy can reach it",
                    "Make it public and neither static nor final, and call it from another bean.");
        }
    }

    void installIn(AdviceChain chain) {
        for (BeanMethod method : tagged) {
            if (chain.storesUntagged(method)) {
                throw method.invalid(
                        "it has tags, but JCache's or a second cache interceptor stores its value, so no eviction by tag could reach that entry",
                        "Let @CacheTagged or @Cacheable alone cache the method.");
            }
        }
        chain.fenceJCache(() -> infrastructure.managerAllowing(null));
        chain.install(
                readers,
                writers,
                cached.stream()
                        .flatMap(method -> Stream.ofNullable(method.fenceAdvisor()))
                        .toList(),
                called -> cached.stream().anyMatch(method -> method.takes(called)));
    }

    void prepare() {
        cached.forEach(CachedMethod::prepare);
    }

    Stream<CachedMethod> cachedMethods() {
        return cached.stream();
    }
}
