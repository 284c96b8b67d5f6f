package io.tagcache.autoconfigure;

import static io.tagcache.autoconfigure.WrittenProperty.relaxed;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.StandardEnvironment;

/** Refuses a {@code tagcache.*} property that nothing reads, so that a misspelt one is not silently ignored. */
final class UnknownProperties {

    private static final String PREFIX = "tagcache";
    private static final int MAX_TYPOS = 2;
    private static final List<String> KNOWN =
            DeclaredProperties.OF_ALL.keySet().stream().sorted().toList();
    private static final Pattern LIST_ITEM =
            Pattern.compile("(?i)tagcache[._](allowed[-_]?packages|jdbc[._]ignored[-_]?tables)(\\[\\d+]|_\\d+_?)");
    private static final Pattern UNDER_SPRING = Pattern.compile("(?i)spring[._](?:cache[._])?(.*)");
    private static final Pattern CONNECTION =
            Pattern.compile("tagcache(redis)?(host|port|url|username|password|database|ssl|cluster|sentinel).*");

    private UnknownProperties() {}

    static void refuse(WrittenProperty property) {
        if (isRead(property)) {
            return;
        }
        Matcher misplaced = UNDER_SPRING.matcher(property.name());
        if (misplaced.matches()) {
            throw property.invalid(
                    "is under 'spring', where nothing reads it",
                    "Write '" + misplaced.group(1) + "'. In YAML, do not indent 'tagcache:' under 'spring:'.");
        }
        if (DeclaredProperties.isSection(property.name())) {
            throw property.invalid(
                    "is a section, but has been given a value",
                    "Set a property under it. In YAML, a colon needs a plain space after it.");
        }
        String name = relaxed(property.name());
        Optional<String> meant =
                KNOWN.stream().filter(known -> resembles(name, relaxed(known))).findFirst();
        if (meant.isPresent()) {
            throw property.invalid("is unknown", "Did you mean '" + meant.get() + "'?");
        }
        // Others write to these two: Kubernetes sets TAGCACHE_PORT for a service of that name, Maven passes on
        // -Dtagcache.version.
        if (property.isEnvironmentVariable()
                || property.source().getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME)) {
            return;
        }
        throw property.invalid(
                "is unknown",
                CONNECTION.matcher(name).matches()
                        ? "Configure the connection with spring.data.redis.*."
                        : "Remove it, or use tagcache.caches.<name>.* or one of " + String.join(", ", KNOWN) + ".");
    }

    private static boolean isRead(WrittenProperty property) {
        if (LIST_ITEM.matcher(property.name()).matches()
                || (DeclaredProperties.isSection(property.name())
                        && property.text().isBlank())) {
            return true;
        }
        ConfigurationPropertySource source = ConfigurationPropertySource.from(property.source());
        return source != null
                && KNOWN.stream()
                        .filter(known -> relaxed(known).equals(relaxed(property.name())))
                        .anyMatch(
                                known -> source.getConfigurationProperty(ConfigurationPropertyName.of(known)) != null);
    }

    private static boolean resembles(String name, String known) {
        String rest = name.substring(PREFIX.length());
        return (!rest.isEmpty() && known.endsWith(rest)) || distance(name, known) <= MAX_TYPOS;
    }

    /** The Levenshtein distance. */
    private static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
