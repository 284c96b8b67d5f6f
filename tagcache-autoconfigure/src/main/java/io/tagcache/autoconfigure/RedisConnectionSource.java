package io.tagcache.autoconfigure;

import io.tagcache.internal.startup.StartupException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/** Finds the connection factory whose address, credentials and TLS settings the cache's own connections copy. */
final class RedisConnectionSource {

    private static final String USUAL_NAME = "redisConnectionFactory";
    private static final List<String> ADDRESS_PROPERTIES =
            List.of("host", "port", "url", "cluster.nodes", "sentinel.nodes");

    private RedisConnectionSource() {}

    /** Returns a supplier of the factory as it is at each moment: a scoped bean may be made anew with other settings. */
    static Supplier<LettuceConnectionFactory> find(ConfigurableApplicationContext context) {
        RedisConnectionFactory factory =
                context.getBeanProvider(RedisConnectionFactory.class).getIfUnique();
        List<String> names = List.of(context.getBeanNamesForType(RedisConnectionFactory.class));
        if (factory == null && names.size() > 1) {
            if (!names.contains(USUAL_NAME)) {
                throw new StartupException(
                        "tagcache cannot choose between the Redis connection factories " + names + ".",
                        "Mark the one for the cache @Primary, or name it '" + USUAL_NAME + "'.");
            }
            factory = context.getBean(USUAL_NAME, RedisConnectionFactory.class);
        }
        RedisConnectionFactory bean = factory;
        if (target(bean) instanceof LettuceConnectionFactory) {
            return () -> (LettuceConnectionFactory) Objects.requireNonNull(target(bean));
        }
        // A factory of another client may have been given its address in code, and Boot's default would be a guess.
        if (!isMadeByBoot(context) && !propertiesSayWhere(Binder.get(context.getEnvironment()))) {
            throw new StartupException(
                    "tagcache cannot tell where Redis is: the application has no LettuceConnectionFactory, and spring.data.redis.* gives no address.",
                    "Set spring.data.redis.host, or url, cluster.nodes or sentinel.nodes. To do without Redis, set tagcache.store=local.");
        }
        LettuceConnectionFactory copy = fromProperties(context);
        return () -> copy;
    }

    /** Returns the object behind any proxies. */
    private static @Nullable Object target(@Nullable Object bean) {
        try {
            return bean instanceof Advised proxy
                    ? target(proxy.getTargetSource().getTarget())
                    : bean;
        } catch (Exception e) {
            throw new IllegalStateException("The Redis connection factory is not available", e);
        }
    }

    /** Boot's own factory for another client has its address from the properties, whatever they leave out. */
    private static boolean isMadeByBoot(ConfigurableApplicationContext context) {
        return context.containsBeanDefinition(USUAL_NAME)
                && String.valueOf(context.getBeanFactory()
                                .getBeanDefinition(USUAL_NAME)
                                .getFactoryBeanName())
                        .startsWith("org.springframework.boot.");
    }

    private static boolean propertiesSayWhere(Binder binder) {
        return ADDRESS_PROPERTIES.stream()
                .anyMatch(name -> binder.bind("spring.data.redis." + name, Bindable.listOf(String.class))
                        .isBound());
    }

    /**
     * For an application on Jedis or Redisson: has Boot build the factory that it would have built for Lettuce, in a
     * context that is closed at once. That factory never connects, and its settings stay readable.
     */
    private static LettuceConnectionFactory fromProperties(ConfigurableApplicationContext application) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            ConfigurableEnvironment environment = new AbstractEnvironment() {};
            environment.merge(application.getEnvironment());
            environment
                    .getPropertySources()
                    .addFirst(new MapPropertySource("tagcache", Map.of("spring.data.redis.client-type", "lettuce")));
            ConfigurationPropertySources.attach(environment);
            context.setEnvironment(environment);
            Stream.of(SslBundles.class, ConnectionDetails.class)
                    .forEach(type ->
                            application.getBeansOfType(type).forEach(context.getBeanFactory()::registerSingleton));
            Stream.of(TagCacheAutoConfiguration.BOOT_3_REDIS, TagCacheAutoConfiguration.BOOT_4_REDIS)
                    .filter(name -> ClassUtils.isPresent(name, null))
                    .forEach(name -> context.register(ClassUtils.resolveClassName(name, null)));
            context.refresh();
            return context.getBean(LettuceConnectionFactory.class);
        }
    }
}
