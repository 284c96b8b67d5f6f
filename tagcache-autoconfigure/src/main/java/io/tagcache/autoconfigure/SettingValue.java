package io.tagcache.autoconfigure;

import io.tagcache.internal.startup.StartupException;
import java.lang.reflect.Parameter;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.boot.origin.Origin;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.ClassUtils;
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

    /** Reads the value as the type of a declared property. A whole number is a count, and any other number a share. */
    Object as(Parameter declared) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(declared.getType());
        if (type == Duration.class) {
            return measure(
                    DurationStyle::detectAndParse,
                    declared.getAnnotation(Range.class),
                    "Write a whole number and one of ms, s, m, h or d, such as 90s or 10m, or an ISO-8601 duration such as PT1H30M.");
        }
        if (type == DataSize.class) {
            return size(declared.getAnnotation(Range.class));
        }
        if (type == Integer.class) {
            return count();
        }
        if (type == Double.class) {
            return share();
        }
        if (type == Boolean.class) {
            return convert(text, type, "is neither true nor false", "Write true or false.");
        }
        if (type.isEnum()) {
            String constants = Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT);
            return convert(resolvedText(), type, "is unknown", "Write one of " + constants + ".");
        }
        return resolvedText();
    }

    private DataSize size(Range range) {
        DataSize size = measure(
                written -> DataSize.parse(SHORT_UNIT.matcher(written).replaceFirst("$1B")),
                range,
                "Write a whole number and one of B, KB, MB or GB, such as 64MB.");
        DataSize heap = DataSize.ofBytes(Runtime.getRuntime().maxMemory());
        if (range.onHeap() && size.compareTo(heap) >= 0) {
            throw invalid(
                    "does not fit in this JVM's heap of " + heap.toMegabytes() + "MB",
                    "Give a size that leaves room for the application, such as " + heap.toMegabytes() / 4
                            + "MB, or raise -Xmx.");
        }
        return size;
    }

    /** Reads a number from 0 to 1, or a percentage. */
    private double share() {
        String action = "Write a number from 0 to 1, such as 0.01, or a percentage, such as 1%.";
        String compact = StringUtils.trimAllWhitespace(resolvedText());
        BigDecimal share;
        try {
            share = compact.endsWith("%")
                    ? new BigDecimal(compact.substring(0, compact.length() - 1)).movePointLeft(2)
                    : new BigDecimal(compact);
        } catch (NumberFormatException e) {
            throw invalid("is not a number", action);
        }
        if (share.signum() < 0 || share.compareTo(BigDecimal.ONE) > 0) {
            throw invalid("is out of range", action);
        }
        return share.doubleValue();
    }

    private Object convert(String written, Class<?> type, String problem, String action) {
        try {
            return Objects.requireNonNull(
                    ApplicationConversionService.getSharedInstance().convert(written, type));
        } catch (ConversionException e) {
            throw invalid(problem, action);
        }
    }

    private int count() {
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

    /** Reads text. Boot leaves a placeholder that it cannot resolve as it is, and every deployment would share that. */
    private String resolvedText() {
        if (text.contains("${")) {
            throw invalid("has a placeholder that is not set", "Set it, or give it a default, as in ${NAME:default}.");
        }
        return text.strip();
    }

    StartupException invalid(String problem, String action) {
        return StartupException.ofProperty(property, origin, "is '" + text + "', which " + problem, action);
    }

    private <T extends Comparable<T>> T measure(Function<String, T> parser, Range range, String spelling) {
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
        if (value.compareTo(parser.apply(range.min())) < 0 || value.compareTo(parser.apply(range.max())) > 0) {
            throw invalid("is out of range", "Give a value from " + range.min() + " to " + range.max() + ".");
        }
        return value;
    }
}
