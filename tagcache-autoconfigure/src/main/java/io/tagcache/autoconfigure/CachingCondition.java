package io.tagcache.autoconfigure;

import io.tagcache.internal.startup.StartupException;
import java.util.Locale;
import java.util.Set;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Conditions on {@code tagcache.enabled} and {@code spring.cache.type}. They bind the values, since {@code
 * ConditionalOnProperty} compares text and would misread {@code off} or a typo.
 */
abstract class CachingCondition extends SpringBootCondition {

    private static final Set<String> OUR_TYPES = Set.of("", "redis", "none");

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        requireSupportedBoot(String.valueOf(SpringBootVersion.getVersion()));
        Binder binder = Binder.get(context.getEnvironment());
        boolean enabled = binder.bind(
                        "tagcache.enabled", Bindable.of(Boolean.class), new StrictBindHandler(BindHandler.DEFAULT))
                .orElse(true);
        String type = binder.bind("spring.cache.type", String.class)
                .orElse("")
                .strip()
                .toLowerCase(Locale.ROOT);
        return new ConditionOutcome(
                matches(enabled && !type.equals("none"), OUR_TYPES.contains(type)),
                "tagcache.enabled is " + enabled + " and spring.cache.type is '" + type + "'");
    }

    /** Conditions are evaluated before any bean is made, and so before anything calls a method that an old Boot lacks. */
    static void requireSupportedBoot(String version) {
        if (version.matches("(2|3\\.[0-4])\\..*")) {
            throw new StartupException(
                    "tagcache needs Spring Boot 3.5 or 4, and this application has " + version + ".",
                    "Upgrade Spring Boot, or remove tagcache-starter.");
        }
    }

    abstract boolean matches(boolean enabled, boolean ourType);

    static final class Enabled extends CachingCondition {
        @Override
        boolean matches(boolean enabled, boolean ourType) {
            return enabled;
        }
    }

    static final class Disabled extends CachingCondition {
        @Override
        boolean matches(boolean enabled, boolean ourType) {
            return !enabled;
        }
    }

    /** Matches unless {@code spring.cache.type} asks Boot for a manager other than Redis's. */
    static final class OurType extends CachingCondition {
        @Override
        boolean matches(boolean enabled, boolean ourType) {
            return ourType;
        }
    }

    static final class OtherType extends CachingCondition {
        @Override
        boolean matches(boolean enabled, boolean ourType) {
            return !ourType;
        }
    }
}
