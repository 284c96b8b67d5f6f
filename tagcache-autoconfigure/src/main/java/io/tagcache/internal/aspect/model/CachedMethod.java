package io.tagcache.internal.aspect.model;

import io.tagcache.internal.aspect.expression.Mistake;
import io.tagcache.internal.aspect.invoke.MethodPlan;
import io.tagcache.internal.aspect.invoke.ProblemLog;
import io.tagcache.internal.aspect.invoke.ReturnAdapter;
import io.tagcache.internal.aspect.invoke.ReturnTypeCheck;
import io.tagcache.internal.aspect.invoke.SpringFence;
import io.tagcache.internal.aspect.invoke.TagTemplates;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.beans.BeansException;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.KotlinDetector;
import org.springframework.core.SpringVersion;
import org.springframework.util.ReflectionUtils;

/**
 * A method with {@code @CacheTagged} or Spring's cache annotations. Its plan needs other beans, so it is made once
 * they all exist, or at the first call if that comes sooner.
 */
final class CachedMethod implements MethodInterceptor {

    private static final MethodInterceptor LEFT_TO_SPRING = MethodInvocation::proceed;

    private final BeanMethod method;
    private final Tagging tagging;
    private final @Nullable SpringOperations springs;
    private final Infrastructure infrastructure;
    private final ReturnAdapter adapter;
    private final @Nullable TaggedRead alone;

    /** Runs Spring's interceptor, if the method stores by Spring's annotations. */
    private final @Nullable SpringFence fence;

    /** Needs no lock, since two that are made at once are alike. */
    private volatile @Nullable MethodInterceptor prepared;

    CachedMethod(MethodName name, Tagging tagging, @Nullable SpringOperations springs, Infrastructure infrastructure) {
        this.method = name.method();
        this.tagging = tagging;
        this.springs = springs;
        this.infrastructure = infrastructure;
        this.adapter = method.adapter();
        if (isTagged()) {
            check();
        }
        this.alone = springs == null ? new TaggedRead(name, tagging, adapter, infrastructure) : null;
        this.fence = springs == null || !springs.stores()
                ? null
                : new SpringFence(
                        method.toString(),
                        adapter,
                        springs.reads(),
                        springs.puts(),
                        springs.interceptor(),
                        infrastructure::existingManager);
    }

    private void check() {
        tagging.checkClass();
        if (tagging.isOnMethod() && adapter.isVoid()) {
            throw new Mistake(
                    "it returns nothing, so there is nothing to cache", "Use @EvictTags on a method that writes.");
        }
        if (reads()
                && method.isSuspending()
                && failsWithoutSuspending(adapter.valueType().toClass())) {
            throw new Mistake(
                    "it is a suspend function that returns a value class, which Spring's proxy cannot return for a hit before Spring Framework 7.1",
                    "Return a data class, or the value that the class wraps.");
        }
        if (springs == null && method.storesBySpring()) {
            // Caching is woven in with AspectJ, or done by an advisor that is not Spring's.
            throw anotherManager();
        }
        if (springs != null && !springs.stores()) {
            throw new Mistake(
                    "@CacheTagged is beside @CacheEvict, which has no entries to give tags to",
                    "Use @EvictTags to evict tags, or add @Cacheable to cache the method.");
        }
        if (springs != null) {
            tagging.checkBesideSpring();
        }
    }

    /** Kotlin expects a value class around an object to be unwrapped when a function returns at once, and older proxies leave it wrapped. */
    private static boolean failsWithoutSuspending(Class<?> result) {
        Method unwrap = KotlinDetector.isInlineClass(result) ? ReflectionUtils.findMethod(result, "unbox-impl") : null;
        return unwrap != null
                && !unwrap.getReturnType().isPrimitive()
                && String.valueOf(SpringVersion.getVersion()).matches("(6|7\\.0)\\..*");
    }

    BeanMethod method() {
        return method;
    }

    /** {@return whether it has tags, its own or its class's, and so can never be left to Spring} */
    boolean isTagged() {
        return tagging.isOnMethod() || (tagging.isPresent() && (springs == null || springs.stores()));
    }

    boolean reads() {
        return springs == null || springs.reads();
    }

    /** {@return how it reads each cache that a batch method may share} */
    List<CacheUse> uses() {
        if (alone != null) {
            return List.of(alone.use());
        }
        return Objects.requireNonNull(springs).cachesKeyedByArguments().stream()
                .map(cache ->
                        new CacheUse(method, cache, CacheUse.Keys.PLAIN, false, null, tagging, adapter.valueType()))
                .toList();
    }

    /** {@return whether a proxy's method is this one, and is run by us rather than by Spring's interceptor} */
    boolean takes(Method called) {
        return method.isCalledAs(called) && prepare() != LEFT_TO_SPRING;
    }

    /** {@return what takes the place of Spring's advisor if the method is left to that and stores its result, or null} */
    @Nullable
    PointcutAdvisor fenceAdvisor() {
        return fence == null
                ? null
                : AdviceChain.advisor(called -> method.isCalledAs(called) && prepare() == LEFT_TO_SPRING, fence);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        return prepare().invoke(invocation);
    }

    MethodInterceptor prepare() {
        MethodInterceptor interceptor = prepared;
        if (interceptor == null) {
            interceptor = method.read(() -> alone != null ? alone.interceptor() : forSpring());
            prepared = interceptor;
        }
        return interceptor;
    }

    private MethodInterceptor forSpring() {
        SpringOperations operations = Objects.requireNonNull(springs);
        if (isTagged()) {
            if (operations.storeElsewhere() || operations.interceptor().getClass() != CacheInterceptor.class) {
                throw anotherManager();
            } else if (!operations.isSyncValid()) {
                throw new Mistake(
                        "sync = true is beside another cache, another operation or 'unless', which Spring does not allow",
                        "Remove it: with @CacheTagged, one caller loads while the others wait in any case.");
            }
            return interceptorFor(operations, invocation -> {
                throw method.invalid(anotherManager());
            });
        }
        // Whatever is unusual here stays with Spring, which fails the call, if anything, rather than the start-up.
        try {
            boolean usual = operations.interceptor().getClass() == CacheInterceptor.class
                    && (ReturnAdapter.COROUTINES || !method.isSuspending())
                    && operations.isSyncValid();
            return usual && operations.mayBeOurs()
                    ? interceptorFor(operations, Objects.requireNonNullElse(fence, operations.interceptor()))
                    : LEFT_TO_SPRING;
        } catch (BeansException ex) {
            return LEFT_TO_SPRING;
        } catch (Mistake mistake) {
            if (operations.areOurs() && !operations.areOnClass()) {
                throw mistake;
            }
            return LEFT_TO_SPRING;
        }
    }

    private MethodInterceptor interceptorFor(SpringOperations operations, MethodInterceptor elsewhere) {
        Tagging tags = isTagged() ? tagging : Tagging.none(method, infrastructure);
        ReturnTypeCheck fit = CacheUse.fitFor(adapter, uses(), infrastructure);
        TagTemplates templates = tags.tags(tags.arguments().withResult(adapter.resultType()));
        MethodPlan plan = new MethodPlan(
                infrastructure.managerAllowing(operations.stores() ? adapter.valueType() : null),
                adapter,
                operations.toOperations(),
                true,
                templates,
                tags.scopes(templates),
                fit,
                tags.policy(fit, isTagged() || operations.isSync(), true),
                new ProblemLog(method.toString(), operations.errorHandler()));
        return plan.interceptor(elsewhere);
    }

    private static Mistake anotherManager() {
        return new Mistake(
                "it has tags, but its @Cacheable or @CachePut uses another cache manager or interceptor, so no eviction"
                        + " by tag could reach its entries",
                "Add cacheManager = \"tagCacheManager\" to it, or remove it and let @CacheTagged cache the method.");
    }
}
