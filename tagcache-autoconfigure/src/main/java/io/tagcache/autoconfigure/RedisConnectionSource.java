package io.tagcache.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    static LettuceConnectionFactory find(ConfigurableApplicationContext context) {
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
        if (factory instanceof LettuceConnectionFactory lettuce) {
            return lettuce;
        }
        // A factory of another client may have been given its address in code, and Boot's default would be a guess.
        if (!propertiesSayWhere(Binder.get(context.getEnvironment()))) {
            throw new StartupException(
                    "tagcache cannot tell where Redis is: the application has no LettuceConnectionFactory, and spring.data.redis.* gives no address.",
                    "Set spring.data.redis.host, or url, cluster.nodes or sentinel.nodes. To do without Redis, set tagcache.store=local.");
        }
        return fromProperties(context);
    }

    private static boolean propertiesSayWhere(Binder binder) {
        return binder.bind("spring.data.redis.client-type", String.class).isBound()
                || ADDRESS_PROPERTIES.stream()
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
