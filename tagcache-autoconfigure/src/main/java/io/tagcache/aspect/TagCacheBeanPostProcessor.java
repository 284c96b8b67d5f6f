package io.tagcache.aspect;

import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyConfig;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/**
 * Gives each proxy that has caching the advice for its own bean and methods, and checks every annotation at start-up.
 * It runs straight after Spring's auto-proxy creator.
 */
public final class TagCacheBeanPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton, Ordered {

    private final ConfigurableListableBeanFactory beans;
    private final TagCacheAdvisor marker;
    private final Infrastructure infrastructure;
    private final Map<BeanId, BeanAdvice> advice = new ConcurrentHashMap<>();
    private volatile boolean started;

    /**
     * Creates the post-processor.
     *
     * @param beans the application's beans
     * @param marker the advisor that has proxies created
     */
    public TagCacheBeanPostProcessor(ConfigurableListableBeanFactory beans, TagCacheAdvisor marker) {
        this.beans = beans;
        this.marker = marker;
        this.infrastructure =
                new Infrastructure(beans, () -> advice.values().stream().flatMap(BeanAdvice::cachedMethods));
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    /** A final class must be refused here: the attempt to subclass it would fail first, and name no method. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        Class<?> type = bean.getClass();
        if (Modifier.isFinal(type.getModifiers()) && !Proxy.isProxyClass(type) && marker.isAnnotated(type)) {
            if (getsClassProxy(type)) {
                throw BeanMethod.allOf(type).stream()
                        .filter(BeanMethod::hasOwnAnnotations)
                        .findFirst()
                        .orElseThrow()
                        .invalid("its class is final, so no proxy can reach it", "Make the class non-final.");
            }
        }
        return bean;
    }

    /** A bean in a circular dependency gets its proxy here, and not after its initialization. */
    @Override
    public Object getEarlyBeanReference(Object bean, String beanName) {
        return postProcessAfterInitialization(bean, beanName);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof Advised proxy && AopUtils.isAopProxy(bean)) {
            AdviceChain chain = new AdviceChain(proxy);
            if (chain.hasCaching()) {
                Object target = AopProxyUtils.getSingletonTarget(bean);
                Class<?> type = target != null ? target.getClass() : AopUtils.getTargetClass(bean);
                BeanAdvice found =
                        adviceFor(beanName, type, AopProxyUtils.ultimateTargetClass(bean), chain.springInterceptor());
                found.checkReach(AopUtils.isJdkDynamicProxy(bean) ? List.of(proxy.getProxiedInterfaces()) : null);
                found.installIn(chain);
                if (started) {
                    found.prepare();
                }
            }
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanDefinitionNames()) {
            if (!beans.containsSingleton(name) && !beans.getBeanDefinition(name).isAbstract()) {
                checkAhead(name, beans.getType(name, false));
            }
        }
        started = true;
        List.copyOf(advice.values()).forEach(BeanAdvice::prepare);
    }

    /** Lazy, scoped and prototype beans do not exist yet, but a mistake in one should stop start-up all the same. */
    private void checkAhead(String name, @Nullable Class<?> predicted) {
        Class<?> type = predicted == null ? Object.class : ClassUtils.getUserClass(predicted);
        if (!Modifier.isAbstract(type.getModifiers()) && !Proxy.isProxyClass(type) && marker.isAnnotated(type)) {
            adviceFor(
                    name,
                    type,
                    type,
                    beans.getBeanProvider(CacheInterceptor.class).getIfUnique());
        }
    }

    private BeanAdvice adviceFor(
            String beanName, Class<?> type, Class<?> targetClass, @Nullable CacheInterceptor springs) {
        String name =
                ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
        return advice.computeIfAbsent(
                new BeanId(name, ClassUtils.getUserClass(type)),
                id -> new BeanAdvice(name, id.type(), targetClass, springs, infrastructure));
    }

    private boolean getsClassProxy(Class<?> type) {
        return type.getInterfaces().length == 0
                || beans.getBean(AopConfigUtils.AUTO_PROXY_CREATOR_BEAN_NAME, ProxyConfig.class)
                        .isProxyTargetClass();
    }

    private record BeanId(String name, Class<?> type) {}
}
