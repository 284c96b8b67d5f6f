package io.tagcache.jdbc.autoconfigure;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.tagcache.autoconfigure.TagCacheAutoConfiguration;
import io.tagcache.autoconfigure.TagCacheBesideBootAutoConfiguration;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.jdbc.internal.SqlTagSource;
import io.tagcache.jdbc.internal.journal.Journals;
import java.util.List;
import liquibase.integration.spring.SpringLiquibase;
import org.flywaydb.core.api.callback.Callback;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** Derives tags from the SQL that passes through the application's {@code DataSource} beans. */
@AutoConfiguration(after = {TagCacheAutoConfiguration.class, TagCacheBesideBootAutoConfiguration.class})
@ConditionalOnBean(DefaultTagCacheManager.class)
@SuppressWarnings("PrivateConstructorForUtilityClass") // Spring instantiates it.
public final class TagCacheJdbcAutoConfiguration {

    /**
     * Post-processors are made before properties are bound to beans, so this one binds its own. The switch is no
     * condition, since Spring AOT would decide that when the application is built.
     */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static DataSourceFollowing tagCacheDataSourceFollowing(BeanFactory beans, Environment environment) {
        Binder properties = Binder.get(environment);
        return new DataSourceFollowing(
                beans,
                properties.bind("tagcache.jdbc.enabled", Boolean.class).orElse(true),
                properties
                        .bind("tagcache.jdbc.ignored-tables", Bindable.listOf(String.class))
                        .orElse(List.of()),
                properties.bind("tagcache.jdbc.journal.install", Boolean.class).orElse(false));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(DataSourcePoolMetadataProvider.class)
    static final class Pools {

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static PoolMetadataUnwrapping tagCachePoolMetadataUnwrapping(DataSourceFollowing following) {
            return new PoolMetadataUnwrapping(following);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Callback.class)
    static final class Flyway {

        @Bean
        static Callback tagCacheFlywayEviction(DataSourceFollowing following) {
            return new FlywayEviction(following).asCallback();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(SpringLiquibase.class)
    static final class Liquibase {

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static LiquibaseFollowing tagCacheLiquibaseFollowing(DataSourceFollowing following) {
            return new LiquibaseFollowing(following);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Meters {

        @Bean
        static MeterBinder tagCacheSqlMeters(DataSourceFollowing following) {
            return registry -> FunctionCounter.builder(
                            "tagcache.sql.evictions.all", following.source, SqlTagSource::evictionsOfAll)
                    .description("The writes that evicted every entry with a derived tag")
                    .register(registry);
        }

        @Bean
        static MeterBinder tagCacheJournalMeters(DataSourceFollowing following) {
            Journals journals = following.source.journals();
            return registry -> {
                Gauge.builder("tagcache.journal.lag", journals, Journals::lag)
                        .description("The age of the oldest commit that may not have been evicted")
                        .baseUnit("seconds")
                        .register(registry);
                Gauge.builder("tagcache.journal.uncovered", journals, Journals::uncoveredTables)
                        .description("The tables that lack the journal's triggers")
                        .register(registry);
            };
        }
    }
}
