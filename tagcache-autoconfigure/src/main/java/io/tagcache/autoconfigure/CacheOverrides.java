package io.tagcache.autoconfigure;

import static io.tagcache.autoconfigure.WrittenProperty.relaxed;

import io.tagcache.internal.startup.StartupException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Reads {@code tagcache.caches.<name>.*}. Boot's map binding would cut a cache's name at its first dot, drop its colons
 * and, in an environment variable, lose its case, and the setting would then silently apply to no cache.
 */
final class CacheOverrides {

    private static final Pattern PROPERTY = Pattern.compile("(?i)tagcache[._]caches(?:[._]|(?=\\[))(.+)");

    /** 'users.near.ttl' is far more likely a setting that does not exist than a cache named 'users.near'. */
    private static final Pattern ENDS_IN_NEAR = Pattern.compile("(?i).*[._]near");

    private final ConfigurableEnvironment environment;
    private final List<Setting> settings = new ArrayList<>();
    private final SingleCacheProperties defaults = bind(Map.of());

    CacheOverrides(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    /** Takes the property in if it belongs to a single cache, and says whether it does. */
    boolean add(WrittenProperty property) {
        Matcher ours = PROPERTY.matcher(property.name());
        if (!ours.matches()) {
            return false;
        }
        String text = environment.resolvePlaceholders(property.text());
        for (var declared : DeclaredProperties.OF_ONE_CACHE.entrySet()) {
            String spellings = declared.getKey().replace(".", "[._]").replace("-", "[-_]?");
            Matcher parts = Pattern.compile("(?i)(.+)[._]" + spellings).matcher(ours.group(1));
            if (parts.matches() && !ENDS_IN_NEAR.matcher(parts.group(1)).matches()) {
                SettingValue value = new SettingValue(property.name(), text, property.origin());
                add(
                        property,
                        parts.group(1),
                        text.isBlank() ? Map.of() : Map.of(declared.getKey(), value.as(declared.getValue())));
                return true;
            }
        }
        if (!text.isBlank() || ENDS_IN_NEAR.matcher(ours.group(1)).matches()) {
            throw unknown(property);
        }
        add(property, ours.group(1), Map.of());
        return true;
    }

    private void add(WrittenProperty property, String name, Map<String, Object> value) {
        boolean bracketed = name.startsWith("[") && name.endsWith("]");
        int precedence = environment.getPropertySources().precedenceOf(property.source());
        settings.add(new Setting(
                bracketed ? name.substring(1, name.length() - 1) : name, bracketed, property, precedence, value));
    }

    /** {@return the names of the configured caches, but for those whose spelling an environment variable has lost} */
    List<String> names() {
        return settings.stream()
                .filter(setting -> !setting.property().isEnvironmentVariable())
                .map(Setting::cache)
                .toList();
    }

    /** Takes each of a cache's settings from the first source that has it. Within a source, the exact name wins. */
    SingleCacheProperties of(String cache) {
        Map<String, Object> values = new HashMap<>();
        settings.stream()
                .filter(setting -> setting.appliesTo(cache))
                .sorted(Comparator.comparingInt(Setting::precedence)
                        .thenComparing(setting -> !setting.cache().equals(cache)))
                .forEachOrdered(setting -> setting.value().forEach(values::putIfAbsent));
        return values.isEmpty() ? defaults : bind(values);
    }

    boolean anyEnablesNear() {
        return settings.stream().anyMatch(setting -> setting.value().equals(Map.of("near.enabled", true)));
    }

    private static SingleCacheProperties bind(Map<String, Object> values) {
        return new Binder(new MapConfigurationPropertySource(values)).bindOrCreate("", SingleCacheProperties.class);
    }

    private static StartupException unknown(WrittenProperty property) {
        return property.invalid(
                "is unknown",
                "After the cache's name, write .ttl, .cache-null-values, .scoped, .derived, .verified, .copy or .near.enabled."
                        + " In a .properties file, write a colon in the name as '\\:'.");
    }

    /** One property of a cache. Its value is a map from the setting's name, and is empty if the property is blank. */
    private record Setting(
            String cache, boolean bracketed, WrittenProperty property, int precedence, Map<String, Object> value) {

        boolean appliesTo(String name) {
            return bracketed ? cache.equals(name) : relaxed(cache).equals(relaxed(name));
        }
    }
}
