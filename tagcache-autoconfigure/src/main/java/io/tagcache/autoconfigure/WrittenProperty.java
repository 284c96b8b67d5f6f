package io.tagcache.autoconfigure;

import io.tagcache.internal.startup.StartupException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** A {@code tagcache.*} or misplaced {@code spring.tagcache.*} property under the name that the user wrote, before Boot drops characters from it. */
record WrittenProperty(String name, PropertySource<?> source) {

    private static final Pattern OURS = Pattern.compile("tagcache|(?i)(spring[._](cache[._])?)?tag-?cache[._\\[].*");
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");

    /** Lists the properties, those of the source with the highest precedence first. */
    static List<WrittenProperty> in(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .filter(EnumerablePropertySource.class::isInstance)
                .flatMap(source -> Arrays.stream(((EnumerablePropertySource<?>) source).getPropertyNames())
                        .filter(OURS.asMatchPredicate())
                        .map(name -> new WrittenProperty(name, source)))
                .toList();
    }

    /** Reduces a name to what all of its spellings have in common: its letters, in lower case, and digits. */
    static String relaxed(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    String text() {
        return Objects.toString(source.getProperty(name), "");
    }

    @Nullable
    Origin origin() {
        return OriginLookup.getOrigin(source, name);
    }

    boolean isEnvironmentVariable() {
        return source instanceof SystemEnvironmentPropertySource;
    }

    /** Leaves the value out of the message, since an unknown property may hold a password. */
    StartupException invalid(String problem, String action) {
        return StartupException.ofProperty(name, origin(), problem, action);
    }
}
