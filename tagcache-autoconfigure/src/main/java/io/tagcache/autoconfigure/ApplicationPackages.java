package io.tagcache.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.util.StringUtils;

/**
 * Finds the application's own packages from its beans, since under a test or a launcher the main method is another's.
 */
final class ApplicationPackages {

    private ApplicationPackages() {}

    /** Returns the package of the {@code @SpringBootApplication} class, then the others that the application scans. */
    static List<String> of(ListableBeanFactory beans) {
        List<String> packages = new ArrayList<>();
        if (AutoConfigurationPackages.has(beans)) {
            packages.addAll(AutoConfigurationPackages.get(beans));
        }
        for (String bean : beans.getBeanDefinitionNames()) {
            for (ComponentScan scan : beans.findAllAnnotationsOnBean(bean, ComponentScan.class, false)) {
                for (String names : scan.basePackages()) {
                    packages.addAll(List.of(StringUtils.tokenizeToStringArray(
                            names, ConfigurableApplicationContext.CONFIG_LOCATION_DELIMITERS)));
                }
                for (Class<?> type : scan.basePackageClasses()) {
                    packages.add(type.getPackageName());
                }
            }
        }
        // The unnamed package is the parent of all others, and would allow every class.
        return packages.stream().filter(StringUtils::hasText).distinct().toList();
    }
}
