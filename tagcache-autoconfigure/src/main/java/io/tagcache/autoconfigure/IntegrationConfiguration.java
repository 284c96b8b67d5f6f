package io.tagcache.autoconfigure;

import static org.springframework.beans.factory.config.BeanDefinition.ROLE_INFRASTRUCTURE;

import io.tagcache.internal.codec.UnloadedAssociation;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.scopes.ScopeSource;
import io.tagcache.internal.integration.security.SubscriberUser;
import io.tagcache.internal.integration.security.ThreadUser;
import io.tagcache.internal.integration.sessions.MyBatisSessions;
import io.tagcache.internal.integration.sessions.PersistenceContexts;
import io.tagcache.internal.integration.threads.AsyncMethods;
import io.tagcache.internal.integration.threads.ExecutorBeans;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.PriorityOrdered;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

/**
 * Joins the manager to the application's executors, sessions and security. The post-processors ask for no bean, so that
 * they change nothing about when beans are created: they join them up as they appear, in any order.
 */
@Configuration(proxyBeanMethods = false)
@Role(ROLE_INFRASTRUCTURE)
final class IntegrationConfiguration {

    @Bean
    @Role(ROLE_INFRASTRUCTURE)
    static StartupLine tagCacheStartupLine(ApplicationContext context) {
        return new StartupLine(context);
    }

    @Bean
    @Role(ROLE_INFRASTRUCTURE)
    static Threads tagCacheThreads(ConfigurableListableBeanFactory beans) {
        return new Threads(beans);
    }

    @Bean
    @Role(ROLE_INFRASTRUCTURE)
    @ConditionalOnClass(name = MyBatisSessions.HOLDER)
    static MyBatis tagCacheMyBatis() {
        return new MyBatis();
    }

    /** It has no order, so it follows the post-processor of {@code @Async}. */
    record Threads(ConfigurableListableBeanFactory beans) implements BeanPostProcessor {

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof Advised proxy && AopUtils.isAopProxy(bean)) {
                AsyncMethods.carryLoadsIn(proxy);
            }
            // A bean in a circular dependency has been given to others already, and may no longer be replaced.
            return bean instanceof Executor executor
                            && beans.containsBeanDefinition(name)
                            && !(beans.isCurrentlyInCreation(name) && beans.getDependentBeans(name).length > 0)
                    ? ExecutorBeans.carryingLoads(
                            executor,
                            beans.getMergedBeanDefinition(name)
                                    .getResolvableType()
                                    .toClass())
                    : bean;
        }
    }

    /** A post-processor that sees the beans which others need too. */
    interface Early extends BeanPostProcessor, PriorityOrdered {

        @Override
        default int getOrder() {
            return LOWEST_PRECEDENCE;
        }
    }

    static final class MyBatis implements Early {

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof DefaultTagCacheManager manager) {
                manager.consult(new MyBatisSessions(manager::position));
            }
            return bean;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Role(ROLE_INFRASTRUCTURE)
    @ConditionalOnClass(name = {"org.springframework.orm.jpa.EntityManagerHolder", "jakarta.persistence.EntityManager"})
    static final class Jpa implements Early {

        private final PersistenceContexts contexts = new PersistenceContexts();

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof DefaultTagCacheManager manager) {
                contexts.reportTo(manager);
            } else if (bean instanceof EntityManagerFactory) {
                UnloadedAssociation.register(bean);
            } else if (bean instanceof AbstractEntityManagerFactoryBean factory) {
                contexts.follow(factory);
            }
            return bean;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Role(ROLE_INFRASTRUCTURE)
    @ConditionalOnClass(name = "org.springframework.security.core.context.SecurityContextHolderStrategy")
    static final class Security implements Early {

        private final List<ScopeSource> users = new ArrayList<>(List.of(ThreadUser.OF_HOLDER, SubscriberUser.SOURCE));
        private @Nullable DefaultTagCacheManager manager;

        /** A bean may replace the holder's strategy while it is made, and the next one may keep what it finds there. */
        @Override
        public Object postProcessBeforeInitialization(Object bean, String name) {
            ThreadUser.watchHolder();
            return bean;
        }

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            Object holders = ThreadUser.watchHolder().proxy();
            if (bean instanceof DefaultTagCacheManager found) {
                found.scopes().beforeEachLoad(ThreadUser::watchHolder);
                join(found, null);
            } else if (bean instanceof SecurityContextHolderStrategy strategy && !bean.equals(holders)) {
                String scope = "the user in the bean '" + name + "'";
                ThreadUser.Watched watched = ThreadUser.watch(strategy, scope);
                join(null, new ScopeSource(scope, watched::user));
                return watched.proxy();
            }
            return bean;
        }

        private synchronized void join(@Nullable DefaultTagCacheManager found, @Nullable ScopeSource user) {
            manager = found != null ? found : manager;
            if (user != null) {
                users.add(user);
            }
            if (manager != null) {
                users.forEach(manager.scopes()::offer);
            }
        }
    }
}
