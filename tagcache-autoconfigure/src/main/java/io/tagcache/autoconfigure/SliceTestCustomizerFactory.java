package io.tagcache.autoconfigure;

import io.tagcache.TagCacheManager;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/**
 * Gives slice tests, such as {@code @DataJpaTest}, a {@link TagCacheManager} that caches nothing. They run without
 * auto-configuration, so beans that inject a manager would find none. Boot 4's slices share no list of imports that
 * this could be added to.
 */
final class SliceTestCustomizerFactory implements ContextCustomizerFactory {

    private static final String SLICE = "org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration";

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        MergedAnnotation<?> slice = MergedAnnotations.search(SearchStrategy.TYPE_HIERARCHY)
                .withEnclosingClasses(TestContextAnnotationUtils::searchEnclosingClass)
                .from(testClass)
                .get(SLICE);
        return slice.isPresent() && !slice.getBoolean("enabled") ? new Customizer() : null;
    }

    /** A record, since test contexts are shared only if their customizers are equal. */
    private record Customizer() implements ContextCustomizer {

        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            if (context.getBeanFactory() instanceof BeanDefinitionRegistry registry) {
                registry.registerBeanDefinition(Registrar.class.getName(), new RootBeanDefinition(Registrar.class));
            }
        }
    }

    /** Runs after the configuration classes, which may have imported the real manager. */
    static final class Registrar implements BeanDefinitionRegistryPostProcessor {

        @Override
        public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
            if (registry instanceof ListableBeanFactory beans
                    && beans.getBeanNamesForType(TagCacheManager.class, true, false).length == 0) {
                RootBeanDefinition manager = new RootBeanDefinition(NoOpTagCacheManager.class);
                manager.setFallback(true);
                registry.registerBeanDefinition("tagCacheManager", manager);
            }
        }
    }
}
