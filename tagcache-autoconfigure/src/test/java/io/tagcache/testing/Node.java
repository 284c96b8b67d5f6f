package io.tagcache.testing;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import io.tagcache.internal.core.DefaultTagCacheManager;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.ClassUtils;

/**
 * One instance of an application, with only the auto-configurations that it needs.
 *
 * <p>Each builder has a key prefix of its own, so the nodes that one builder starts share a cache, and no others do.
 */
public final class Node implements AutoCloseable {

    private final ConfigurableApplicationContext context;

    private Node(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** Returns the node whose context this is, for a bean that is part of it. */
    public static Node of(ConfigurableApplicationContext context) {
        return new Node(context);
    }

    /** Describes a node on Redis. */
    public static Builder on(Redis redis) {
        return new Builder().via(redis).autoConfigure("Redis", "DataRedis");
    }

    /** Describes a node on the local store, with no Redis connection at all. */
    public static Builder local() {
        return new Builder().properties("tagcache.store=local");
    }

    public ConfigurableApplicationContext context() {
        return context;
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public TagCacheManager manager() {
        return bean(TagCacheManager.class);
    }

    public TagCache cache(String name) {
        return manager().getCache(name);
    }

    /** Waits until Redis has all that this node has loaded. Only a caller that would load waits for that by itself. */
    public void awaitFills() {
        bean(DefaultTagCacheManager.class).store().count("any").join();
    }

    public String prefix() {
        return context.getEnvironment().getRequiredProperty("tagcache.key-prefix");
    }

    @Override
    public void close() {
        context.close();
    }

    /** A mutable description of a node. It can start any number of them. */
    public static final class Builder {

        final Map<String, Object> properties = new LinkedHashMap<>();
        final Set<String> autoConfigurations = new LinkedHashSet<>();
        final Set<Class<?>> beans = new LinkedHashSet<>();
        private final List<Consumer<AnnotationConfigApplicationContext>> initializers = new ArrayList<>();

        private Redis redis;
        private boolean longLease;

        Builder() {
            properties("tagcache.key-prefix=test-" + UUID.randomUUID(), "tagcache.allowed-packages=io.tagcache");
            autoConfigure("Aop", "Cache", "ConfigurationProperties", "Lifecycle", "PropertyPlaceholder", "Ssl");
        }

        /** Leads the nodes that are started from now on to Redis by another way, such as a {@link TcpProxy}. */
        public Builder via(Redis redis) {
            this.redis = redis;
            properties.putAll(redis.properties());
            return this;
        }

        /** Sets properties, each written as {@code name=value}. */
        public Builder properties(String... pairs) {
            for (String pair : pairs) {
                int equals = pair.indexOf('=');
                properties.put(pair.substring(0, equals), pair.substring(equals + 1));
            }
            return this;
        }

        /** Waits long for Redis, so that a busy machine does not look like an outage. */
        public Builder patient() {
            return properties("tagcache.redis.timeout=30s", "tagcache.redis.connect-timeout=30s");
        }

        /**
         * For a test in which no node goes silent and Redis keeps its control key. The node is {@link #patient}, its
         * lease outlasts any stall of a busy machine, and its first eviction does not wait for the leases of an earlier
         * epoch, since there are none.
         */
        public Builder steady() {
            longLease = redis != null;
            return patient().properties("tagcache.near.lease=20s");
        }

        /** Takes out a {@code tagcache.*} property that the builder sets by itself. */
        public Builder withoutProperty(String name) {
            properties.remove(name);
            return this;
        }

        /** Adds components or configuration classes. Their packages become the application's packages. */
        public Builder beans(Class<?>... types) {
            beans.addAll(List.of(types));
            return this;
        }

        /** Adds an object that all of this builder's nodes share, such as a stand-in for their database. */
        public <T> Builder bean(Class<T> type, T instance) {
            return initializer(context -> context.registerBean(type, () -> instance));
        }

        public Builder initializer(Consumer<AnnotationConfigApplicationContext> initializer) {
            initializers.add(initializer);
            return this;
        }

        /**
         * Adds Boot's auto-configurations by simple name, less "AutoConfiguration", since their packages differ between
         * Boot versions. A name that this version lacks is left out.
         */
        public Builder autoConfigure(String... names) {
            autoConfigurations.addAll(List.of(names));
            return this;
        }

        /** Adds a data source (H2 in memory, unless {@code spring.datasource.url} is set) and transactions. */
        public Builder jdbc() {
            return autoConfigure("DataSource", "JdbcTemplate", "JdbcClient", "DataSourceTransactionManager")
                    .autoConfigure("Transaction", "TransactionManagerCustomization");
        }

        /** Adds {@link #jdbc} and Hibernate, with the entities in the packages of {@link #beans}. */
        public Builder jpa() {
            return jdbc().autoConfigure("HibernateJpa");
        }

        /** Adds meters, observations, health and endpoints. */
        public Builder actuator() {
            return autoConfigure("Endpoint", "CachesEndpoint", "HealthEndpoint", "HealthContributor")
                    .autoConfigure("HealthContributorRegistry", "Metrics", "CompositeMeterRegistry")
                    .autoConfigure("SimpleMetricsExport", "CacheMetrics", "Observation");
        }

        public Node start() {
            AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
            context.setAllowBeanDefinitionOverriding(false);
            context.setAllowCircularReferences(false);
            MutablePropertySources sources = context.getEnvironment().getPropertySources();
            // A variable such as SPRING_DATA_REDIS_URL must not lead a test to somebody's own server.
            sources.remove(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME);
            sources.addFirst(new MapPropertySource("node", new LinkedHashMap<>(properties)));
            if (properties.get("tagcache.key-prefix") instanceof String prefix) {
                // As by default, the prefix is the application's name, unless the test gives it another.
                sources.addLast(new MapPropertySource("name", Map.of("spring.application.name", prefix)));
            }
            String[] packages = beans.stream().map(Class::getPackageName).toArray(String[]::new);
            AutoConfigurationPackages.register(
                    context, beans.isEmpty() ? new String[] {Node.class.getPackageName()} : packages);
            beans.forEach(context::register);
            initializers.forEach(initializer -> initializer.accept(context));
            context.register(Configurations.getClasses(AutoConfigurations.of(autoConfigurationClasses())));
            context.refresh();
            Node node = new Node(context);
            if (longLease) {
                String control = node.prefix() + ":1:control";
                redis.masterOf(control).admin().hset(control, "quiet", "0");
            }
            return node;
        }

        /** Starts the node in a JVM of its own, with these JVM options. Shared objects cannot go there. */
        public NodeProcess fork(String... jvmOptions) {
            if (!initializers.isEmpty()) {
                throw new IllegalStateException("A node in another JVM takes only classes and properties");
            }
            return new NodeProcess(this, List.of(jvmOptions));
        }

        private Class<?>[] autoConfigurationClasses() {
            return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                    .filter(name -> name.startsWith("io.tagcache.")
                            || autoConfigurations.contains(
                                    ClassUtils.getShortName(name).replace("AutoConfiguration", "")))
                    .map(name -> ClassUtils.resolveClassName(name, null))
                    .toArray(Class<?>[]::new);
        }
    }
}
