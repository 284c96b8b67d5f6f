package io.tagcache.autoconfigure;

import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.boot.origin.Origin;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * The value of one property, read more strictly than Boot reads it: a duration or size needs a unit, since {@code 600}
 * is seconds to Redis users and milliseconds to Boot. Case and spaces do not matter.
 */
record SettingValue(String property, String text, @Nullable Origin origin) {

    private static final Pattern BARE_NUMBER = Pattern.compile("[+-]?[0-9.]+");

    /** The JVM's 64m and Kubernetes' 64Mi, which are Boot's 64MB: all count in powers of two. */
    private static final Pattern SHORT_UNIT = Pattern.compile("([KMGT])(IB?)?$");

    Duration duration(String min, String max) {
        return measure(
                DurationStyle::detectAndParse,
                min,
                max,
                "Write a whole number and one of ms, s, m, h or d, such as 90s or 10m, or an ISO-8601 duration such as PT1H30M.");
    }

    /** Reads a time to live. */
    Duration ttl() {
        return duration("1ms", ResolvedSettings.NO_EXPIRY.toDays() + "d");
    }

    DataSize size(String min, String max) {
        return measure(
                written -> DataSize.parse(SHORT_UNIT.matcher(written).replaceFirst("$1B")),
                min,
                max,
                "Write a whole number and one of B, KB, MB or GB, such as 64MB.");
    }

    int count() {
        String action = "Write a whole number from 1 to " + Integer.MAX_VALUE + ", with no separators.";
        int count;
        try {
            count = Integer.parseInt(text.strip());
        } catch (NumberFormatException e) {
            throw invalid("is not a whole number", action);
        }
        if (count < 1) {
            throw invalid("is not positive", action);
        }
        return count;
    }

    boolean flag() {
        try {
            return Boolean.TRUE.equals(
                    ApplicationConversionService.getSharedInstance().convert(text, Boolean.class));
        } catch (ConversionException e) {
            throw invalid("is neither true nor false", "Write true or false.");
        }
    }

    /** Reads text. Boot leaves a placeholder that it cannot resolve as it is, and every deployment would share that. */
    String resolvedText() {
        if (text.contains("${")) {
            throw invalid("has a placeholder that is not set", "Set it, or give it a default, as in ${NAME:default}.");
        }
        return text.strip();
    }

    StartupException invalid(String problem, String action) {
        return StartupException.ofProperty(property, origin, "is '" + text + "', which " + problem, action);
    }

    private <T extends Comparable<T>> T measure(Function<String, T> parser, String min, String max, String spelling) {
        String compact = StringUtils.trimAllWhitespace(resolvedText()).toUpperCase(Locale.ROOT);
        if (BARE_NUMBER.matcher(compact).matches()) {
            throw invalid("has no unit", spelling);
        }
        T value;
        try {
            value = parser.apply(compact);
        } catch (IllegalArgumentException e) {
            throw invalid("cannot be read", spelling);
        }
        if (value.compareTo(parser.apply(min)) < 0 || value.compareTo(parser.apply(max)) > 0) {
            throw invalid("is out of range", "Give a value from " + min + " to " + max + ".");
        }
        return value;
    }
}
