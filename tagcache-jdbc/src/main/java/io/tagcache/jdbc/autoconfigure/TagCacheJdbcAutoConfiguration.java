package io.tagcache.jdbc.autoconfigure;

import io.tagcache.autoconfigure.TagCacheAutoConfiguration;
import io.tagcache.autoconfigure.TagCacheBesideBootAutoConfiguration;
import io.tagcache.internal.core.DefaultTagCacheManager;
import java.util.List;
import org.flywaydb.core.api.callback.Callback;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Derives tags from the SQL that passes through the application's {@code DataSource} beans. */
@AutoConfiguration(after = {TagCacheAutoConfiguration.class, TagCacheBesideBootAutoConfiguration.class})
@ConditionalOnBean(DefaultTagCacheManager.class)
@Conditional(TagCacheJdbcAutoConfiguration.Enabled.class)
@SuppressWarnings("PrivateConstructorForUtilityClass") // Spring instantiates it.
public final class TagCacheJdbcAutoConfiguration {

    /** Post-processors are made before properties are bound to beans, so this one binds its own. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static DataSourceFollowing tagCacheDataSourceFollowing(BeanFactory beans, Environment environment) {
        return new DataSourceFollowing(
                beans,
                Binder.get(environment)
                        .bind("tagcache.jdbc.ignored-tables", Bindable.listOf(String.class))
                        .orElse(List.of()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(DataSourcePoolMetadataProvider.class)
    static final class Pools {

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static PoolMetadataUnwrapping tagCachePoolMetadataUnwrapping() {
            return new PoolMetadataUnwrapping();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Callback.class)
    static final class Flyway {

        @Bean
        static Callback tagCacheFlywayEviction(DataSourceFollowing following) {
            return new FlywayEviction(following.source::evictEverything).asCallback();
        }
    }

    /** Binds the value, since {@code ConditionalOnProperty} compares text and would misread {@code on}. */
    static final class Enabled extends SpringBootCondition {

        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            boolean enabled = Binder.get(context.getEnvironment())
                    .bind("tagcache.jdbc.enabled", Boolean.class)
                    .orElse(true);
            return new ConditionOutcome(enabled, "tagcache.jdbc.enabled is " + enabled);
        }
    }
}
