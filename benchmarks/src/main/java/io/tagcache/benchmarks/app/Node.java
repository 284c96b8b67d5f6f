package io.tagcache.benchmarks.app;

import io.tagcache.CacheScope;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ClassUtils;

/** One running instance of the application. It has {@code suspending} only for {@link Call#SUSPEND}. */
public record Node(
        ConfigurableApplicationContext context,
        Source source,
        Articles articles,
        Cache cache,
        TransactionTemplate transactions,
        @Nullable LongFunction<?> suspending) {

    /** The address of every server. */
    public static final String HOST = "127.0.0.1";

    /** Starts a contender on the Redis servers that listen on {@code ports}. */
    public static Node start(Contender contender, Scenario scenario, Source source, List<Integer> ports) {
        ConfigurableApplicationContext context = application(ports)
                .sources(contender.configuration())
                .properties(
                        "tagcache.store=" + (scenario.store() == Scenario.Store.LOCAL ? "local" : "redis"),
                        "tagcache.jdbc.enabled=" + scenario.runsSql(),
                        "tagcache.near.enabled=" + scenario.near(),
                        "tagcache.near.max-size=" + scenario.nearMegabytes() + "MB")
                .properties(contender == Contender.BOOT ? BootApp.properties() : Map.of())
                .initializers((GenericApplicationContext beans) -> {
                    beans.registerBean(Scenario.class, () -> scenario);
                    beans.registerBean("source", Source.class, () -> source);
                    if (scenario.runsSql()) {
                        ArticleTable.register(beans, scenario.keys());
                    } else {
                        beans.registerBean(IdleTransactionManager.class, IdleTransactionManager::new);
                    }
                    if (scenario.call() == Call.SUSPEND) {
                        // By name, since Kotlin is compiled after Java.
                        beans.registerBean(
                                ClassUtils.resolveClassName("io.tagcache.benchmarks.app.SuspendingReads", null));
                    }
                    if (scenario.call() == Call.TENANT) {
                        Tenants tenants = new Tenants();
                        beans.registerBean("tenants", Tenants.class, () -> tenants);
                        beans.registerBean("tenant", CacheScope.class, () -> tenants::current);
                    }
                })
                .run();
        CacheManager manager = context.getBeanProvider(CacheManager.class).getIfAvailable(NoOpCacheManager::new);
        return new Node(
                context,
                source,
                context.getBean(Articles.class),
                Objects.requireNonNull(manager.getCache("articles")),
                new TransactionTemplate(context.getBean(PlatformTransactionManager.class)),
                context.getBeanProvider(LongFunction.class).getIfAvailable());
    }

    /** Returns a quiet application, with no sources yet, that uses the Redis servers on {@code ports}. */
    public static SpringApplicationBuilder application(List<Integer> ports) {
        StandardEnvironment environment = new StandardEnvironment();
        // A SPRING_DATA_REDIS_URL in the shell would send the load to someone's real server.
        environment.getPropertySources().remove(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME);
        String nodes = ports.stream().map(port -> HOST + ":" + port).collect(Collectors.joining(","));
        return new SpringApplicationBuilder()
                .environment(environment)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(
                        "logging.level.root=warn",
                        // JetCache's configuration draws this warning in every application.
                        "logging.level[org.springframework.context.support.PostProcessorRegistrationDelegate$BeanPostProcessorChecker]=error",
                        "spring.application.name=bench",
                        "spring.data.redis.host=" + HOST,
                        "spring.data.redis.port=" + ports.get(0),
                        ports.size() > 1 ? "spring.data.redis.cluster.nodes=" + nodes : "spring.data.redis.database=0");
    }
}
