package io.tagcache.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** What an application in the package {@code com.example.shop} makes of some property sources. */
record Settings(TagCacheProperties properties, ResolvedSettings resolved) {

    /** Reads the sources, of which the first has the highest precedence. */
    static Settings from(PropertySource<?>... sources) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            MutablePropertySources all = context.getEnvironment().getPropertySources();
            all.stream().map(PropertySource::getName).toList().forEach(all::remove);
            List.of(sources).forEach(all::addLast);
            ConfigurationPropertySources.attach(context.getEnvironment());
            AutoConfigurationPackages.register(context, "com.example.shop");
            context.register(SettingsConfiguration.class);
            context.refresh();
            return new Settings(context.getBean(TagCacheProperties.class), context.getBean(ResolvedSettings.class));
        }
    }

    static PropertySource<?> yaml(String text) {
        return load(new YamlPropertySourceLoader(), "application.yml", text);
    }

    static PropertySource<?> lines(String... lines) {
        return load(new PropertiesPropertySourceLoader(), "application.properties", String.join("\n", lines));
    }

    static PropertySource<?> variables(Map<String, Object> variables) {
        return new SystemEnvironmentPropertySource(
                StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, variables);
    }

    static PropertySource<?> systemProperties(Map<String, Object> properties) {
        return new MapPropertySource(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME, properties);
    }

    private static PropertySource<?> load(PropertySourceLoader loader, String name, String text) {
        try {
            return loader.load(name, new ByteArrayResource(text.getBytes(UTF_8), name))
                    .get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
