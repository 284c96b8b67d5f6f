package io.tagcache.autoconfigure;

import io.micrometer.observation.ObservationRegistry;
import io.tagcache.ValueCodec;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.ApplicationHooks;
import io.tagcache.internal.core.CoreSettings;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.entries.CacheSettings;
import io.tagcache.internal.integration.threads.ThreadContexts;
import io.tagcache.internal.near.LocalStore;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.redis.RedisStore;
import io.tagcache.internal.redis.connection.RedisSettings;
import io.tagcache.internal.startup.StartupException;
import io.tagcache.internal.store.Store;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Role;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Builds the manager on the store that the properties choose. */
@Configuration(proxyBeanMethods = false)
final class StoreConfiguration {

    /** {@link ManagerLifecycle} closes it. */
    @Bean(destroyMethod = "")
    @Fallback
    DefaultTagCacheManager tagCacheManager(
            TagCacheProperties properties,
            ResolvedSettings settings,
            ObjectProvider<ValueCodec> codec,
            ConfigurableApplicationContext context) {
        NearCache near = new NearCache(properties.near().maxBytes());
        Values values = new Values(
                codec.getIfAvailable(),
                Objects.requireNonNull(context.getClassLoader()),
                settings.allowedPackages(),
                properties.limits().valueSize().toBytes());
        prepare(values);
        CoreSettings core = new CoreSettings(
                settings.cacheNames(),
                name -> new CacheSettings(
                        settings.ttl(name)::getTimeToLive,
                        settings.hasOwnTtl(name),
                        settings.cacheNullValues(name),
                        settings.nearEnabled(name),
                        settings.cache(name).verified(),
                        settings.cache(name).derived(),
                        settings.cache(name).copy()),
                properties.lock().maxWait(),
                properties.limits().tags(),
                properties.limits().tagLength(),
                properties.replicaLag(),
                new CoreSettings.Verify(
                        properties.verify().rate(), properties.verify().onStale() == TagCacheProperties.OnStale.FAIL));
        Store store = properties.store() == TagCacheProperties.Store.LOCAL
                ? new LocalStore(near, values)
                : new RedisStore(RedisConnectionSource.find(context), redisSettings(properties, settings), near.log());
        return new DefaultTagCacheManager(store, near, values, core, hooks(settings, context));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static TransactionListening tagCacheTransactionListening() {
        return new TransactionListening();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ManagerLifecycle tagCacheManagerLifecycle(ConfigurableApplicationContext context) {
        return new ManagerLifecycle(context);
    }

    /** The codec loads in the background, unless this JDK is one that can deny it the access that it needs. */
    private static void prepare(Values values) {
        if (Runtime.version().feature() < 23) {
            CompletableFuture.runAsync(values::prepare);
            return;
        }
        try {
            values.prepare();
        } catch (LinkageError e) {
            String flag = Runtime.version().feature() < 25
                    ? "--sun-misc-unsafe-memory-access=allow"
                    : "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED";
            StartupException failure = new StartupException(
                    "Apache Fory, which encodes cached values, cannot start. It does not on a JVM that denies it"
                            + " sun.misc.Unsafe.",
                    "Start the JVM with " + flag + ".");
            failure.initCause(e);
            throw failure;
        }
    }

    private static RedisSettings redisSettings(TagCacheProperties properties, ResolvedSettings settings) {
        return new RedisSettings(
                settings.keyPrefix(),
                settings.anyNearEnabled(),
                properties.near().lease(),
                properties.redis().timeout(),
                properties.redis().connectTimeout(),
                properties.lock().expiry(),
                properties.redis().maxUndelivered(),
                properties.replicaLag());
    }

    private static ApplicationHooks hooks(ResolvedSettings settings, ConfigurableApplicationContext context) {
        // The first call may come while the context is closing, when it may no longer be asked for beans.
        SingletonSupplier<ObservationRegistry> observations = SingletonSupplier.of(() -> context.isClosed()
                ? ObservationRegistry.NOOP
                : context.getBeanProvider(ObservationRegistry.class).getIfUnique(() -> ObservationRegistry.NOOP));
        boolean web = ClassUtils.isPresent(
                "org.springframework.web.ErrorResponse", StoreConfiguration.class.getClassLoader());
        return new ApplicationHooks(
                context,
                observations::obtain,
                new ThreadContexts(context),
                web ? new HttpStatuses(context) : failure -> 0,
                new BeanScopes(settings, context));
    }
}
