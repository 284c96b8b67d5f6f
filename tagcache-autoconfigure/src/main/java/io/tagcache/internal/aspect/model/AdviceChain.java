package io.tagcache.internal.aspect.model;

import io.tagcache.internal.aspect.invoke.InterceptorFence;
import io.tagcache.internal.core.DefaultTagCacheManager;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.MethodMatcher;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.core.Ordered;

/**
 * The advisors of one proxy, and where ours go among them. Order numbers cannot say it: transactions, Spring's caching
 * and the older kind of method security all default to the lowest precedence.
 */
final class AdviceChain {

    private static final String SECURITY = "org.springframework.security.";
    private static final String JCACHE = "org.springframework.cache.jcache.";
    private static final String TRANSACTIONS = "org.springframework.transaction.";

    private final Advised proxy;
    private @Nullable Advisor marker;
    private @Nullable PointcutAdvisor jcache;
    private @Nullable BeanFactoryCacheOperationSourceAdvisor springs;

    AdviceChain(Advised proxy) {
        this.proxy = proxy;
        for (Advisor advisor : proxy.getAdvisors()) {
            if (advisor instanceof TagCacheAdvisor) {
                marker = advisor;
            } else if (advisor instanceof BeanFactoryCacheOperationSourceAdvisor caching) {
                springs = caching;
            } else if (isFrom(JCACHE, advisor) && advisor instanceof PointcutAdvisor caching) {
                jcache = caching;
            }
        }
    }

    boolean hasCaching() {
        return marker != null || ((springs != null || jcache != null) && !proxy.isFrozen());
    }

    /** {@return the interceptor that would run Spring's cache annotations on this proxy, if any} */
    @Nullable
    CacheInterceptor springInterceptor() {
        return springs != null && springs.getAdvice() instanceof CacheInterceptor interceptor ? interceptor : null;
    }

    /** {@return whether another interceptor, in this proxy or in one inside it, would store the method's result} */
    @SuppressWarnings("ReferenceEquality")
    boolean storesUntagged(BeanMethod method) {
        for (Object layer = proxy; layer instanceof Advised advised; layer = AopProxyUtils.getSingletonTarget(layer)) {
            for (Advisor advisor : advised.getAdvisors()) {
                boolean replaced = advisor instanceof Narrowed || (advisor == springs && layer == proxy);
                if (!replaced && stores(advisor, method)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean stores(Advisor advisor, BeanMethod method) {
        if (isFrom(JCACHE, advisor)) {
            return method.storesByJCache();
        }
        CacheOperationSource source =
                advisor.getAdvice() instanceof CacheAspectSupport caching ? caching.getCacheOperationSource() : null;
        Pointcut pointcut = advisor instanceof PointcutAdvisor some ? some.getPointcut() : Pointcut.TRUE;
        return source != null
                && pointcut.getClassFilter().matches(method.beanClass())
                && method.declarations().stream()
                        .filter(declared -> pointcut.getMethodMatcher().matches(declared, method.beanClass()))
                        .flatMap(declared -> Stream.ofNullable(source.getCacheOperations(declared, method.beanClass())))
                        .flatMap(Collection::stream)
                        .anyMatch(operation -> !(operation instanceof CacheEvictOperation));
    }

    /** Fences what JCache's annotations store, if the proxy runs them. */
    void fenceJCache(Supplier<DefaultTagCacheManager> manager) {
        if (jcache != null && jcache.getAdvice() instanceof AbstractCacheInvoker interceptor) {
            int position = proxy.indexOf(jcache);
            proxy.addAdvisor(position + 1, new DefaultPointcutAdvisor(jcache.getPointcut(), InterceptorFence.INSIDE));
            proxy.addAdvisor(
                    position,
                    new DefaultPointcutAdvisor(jcache.getPointcut(), new InterceptorFence(interceptor, manager)));
        }
    }

    /**
     * Puts our advisors in place of the marker.
     *
     * @param readers go outside transactions, so that a hit opens none, and inside method security
     * @param writers go inside everything, so that their evictions join the method's transaction
     * @param fences run Spring's interceptor for some of the other methods, in its advisor's place
     * @param takenOver the methods that Spring's interceptor must leave alone
     */
    void install(
            List<Advisor> readers, List<Advisor> writers, List<PointcutAdvisor> fences, Predicate<Method> takenOver) {
        int position = readerPosition();
        for (Advisor reader : readers) {
            proxy.addAdvisor(position, reader);
        }
        writers.forEach(proxy::addAdvisor);
        if (springs != null) {
            for (Advisor fence : fences) {
                proxy.addAdvisor(proxy.indexOf(springs), fence);
            }
            Predicate<Method> fenced = called -> fences.stream()
                    .anyMatch(fence -> fence.getPointcut().getMethodMatcher().matches(called, Object.class));
            proxy.replaceAdvisor(springs, new Narrowed(springs, takenOver.or(fenced)));
        }
        CacheInterceptor interceptor = springInterceptor();
        Object target = AopProxyUtils.getSingletonTarget(proxy);
        if (interceptor != null && target != null && Proxy.isProxyClass(target.getClass())) {
            RepeatedCaching.preventIn(interceptor);
            proxy.addAdvisor(advisor(takenOver, (MethodInterceptor) RepeatedCaching::enter));
        }
        if (marker != null) {
            proxy.removeAdvisor(marker);
        }
    }

    private int readerPosition() {
        Advisor[] advisors = proxy.getAdvisors();
        int position = 0;
        while (position < advisors.length && !belongsInsideReaders(advisors[position])) {
            position++;
        }
        for (int i = position; i < advisors.length; i++) {
            if (isFrom(SECURITY, advisors[i])) {
                position = i + 1;
            }
        }
        return position;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean belongsInsideReaders(Advisor advisor) {
        boolean unordered = advisor instanceof Ordered ordered && ordered.getOrder() == Ordered.LOWEST_PRECEDENCE;
        return advisor == marker || advisor == springs || (unordered && isFrom(TRANSACTIONS, advisor));
    }

    private static boolean isFrom(String project, Advisor advisor) {
        return advisor.getClass().getName().startsWith(project);
    }

    /** {@return an advisor for the methods that pass a test, which a proxy makes once for each method} */
    static PointcutAdvisor advisor(Predicate<Method> methods, Advice advice) {
        return new StaticMethodMatcherPointcutAdvisor(advice) {
            @Override
            public boolean matches(Method method, Class<?> targetClass) {
                return methods.test(method);
            }
        };
    }

    /** Spring's advisor, less the methods that tagcache has taken over. */
    @SuppressWarnings("serial")
    private static final class Narrowed extends StaticMethodMatcherPointcutAdvisor {

        private final MethodMatcher springs;
        private final Predicate<Method> takenOver;

        Narrowed(PointcutAdvisor springs, Predicate<Method> takenOver) {
            super(springs.getAdvice());
            this.springs = springs.getPointcut().getMethodMatcher();
            this.takenOver = takenOver;
        }

        @Override
        public boolean matches(Method method, Class<?> targetClass) {
            return springs.matches(method, targetClass) && !takenOver.test(method);
        }
    }
}
