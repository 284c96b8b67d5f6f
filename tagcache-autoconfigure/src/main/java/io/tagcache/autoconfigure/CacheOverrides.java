package io.tagcache.autoconfigure;

import static io.tagcache.autoconfigure.WrittenProperty.relaxed;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Reads {@code tagcache.caches.<name>.*}. Boot's map binding would cut a cache's name at its first dot, drop its colons
 * and, in an environment variable, lose its case, and the setting would then silently apply to no cache.
 */
final class CacheOverrides {

    private static final Pattern PROPERTY = Pattern.compile("(?i)tagcache[._]caches(?:[._]|(?=\\[))(.+)");
    private static final Pattern NAME_AND_SETTING =
            Pattern.compile("(?i)(.+?)[._](?:(?<ttl>ttl)|(?<scoped>scoped)|(?<verified>verified)|(?<derived>derived)"
                    + "|(?<nulls>cache[-_]?null[-_]?values)|near[._]enabled)");
    private static final Pattern ENDS_IN_NEAR = Pattern.compile("(?i).*[._]near");

    private final ConfigurableEnvironment environment;
    private final Map<Section, SingleCacheProperties> sections = new LinkedHashMap<>();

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
        Matcher parts = NAME_AND_SETTING.matcher(ours.group(1));
        if (!parts.matches()) {
            if (!text.isBlank()) {
                throw unknown(property);
            }
            section(property, ours.group(1));
            return true;
        }
        SingleCacheProperties cache = section(property, parts.group(1));
        if (text.isBlank()) {
            return true;
        }
        SettingValue value = new SettingValue(property.name(), text, property.origin());
        if (parts.group("ttl") != null) {
            cache.setTtl(value.ttl());
        } else if (parts.group("derived") != null) {
            cache.setDerived(value.flag());
        } else if (parts.group("scoped") != null) {
            cache.setScoped(value.flag());
        } else if (parts.group("verified") != null) {
            cache.setVerified(value.flag());
        } else if (parts.group("nulls") != null) {
            cache.setCacheNullValues(value.flag());
        } else {
            cache.getNear().setEnabled(value.flag());
        }
        return true;
    }

    /** {@return the names of the configured caches, but for those whose spelling an environment variable has lost} */
    List<String> names() {
        return sections.keySet().stream()
                .filter(section -> !section.variable())
                .map(Section::name)
                .toList();
    }

    /** Finds a cache's setting in the first source that has it. Within a source, the exact name wins. */
    <T> Optional<T> find(String cache, Function<SingleCacheProperties, @Nullable T> setting) {
        return sections.entrySet().stream()
                .filter(entry -> entry.getKey().appliesTo(cache))
                .sorted(Map.Entry.comparingByKey(Comparator.comparingInt(Section::precedence)
                        .thenComparing(section -> !section.name().equals(cache))))
                .flatMap(entry -> Optional.ofNullable(setting.apply(entry.getValue())).stream())
                .findFirst();
    }

    boolean anyEnablesNear() {
        return sections.values().stream()
                .anyMatch(cache -> Boolean.TRUE.equals(cache.getNear().getEnabled()));
    }

    private SingleCacheProperties section(WrittenProperty property, String written) {
        boolean bracketed = written.startsWith("[") && written.endsWith("]");
        // 'users.near.ttl' is far more likely a setting that does not exist than a cache named 'users.near'.
        if (!bracketed && ENDS_IN_NEAR.matcher(written).matches()) {
            throw unknown(property);
        }
        Section section = new Section(
                bracketed ? written.substring(1, written.length() - 1) : written,
                bracketed,
                property.isEnvironmentVariable(),
                environment.getPropertySources().precedenceOf(property.source()));
        return sections.computeIfAbsent(section, key -> new SingleCacheProperties());
    }

    private static StartupException unknown(WrittenProperty property) {
        return property.invalid(
                "is unknown",
                "After the cache's name, write .ttl, .cache-null-values, .scoped, .derived, .verified or .near.enabled."
                        + " In a .properties file, write a colon in the name as '\\:'.");
    }

    private record Section(String name, boolean bracketed, boolean variable, int precedence) {

        boolean appliesTo(String cache) {
            return bracketed ? name.equals(cache) : relaxed(name).equals(relaxed(cache));
        }
    }
}
