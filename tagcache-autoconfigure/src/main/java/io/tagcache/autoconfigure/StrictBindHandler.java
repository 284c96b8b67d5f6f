package io.tagcache.autoconfigure;

import static java.util.Map.entry;

import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Bindable.BindRestriction;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.convert.ConversionException;

/** Binds {@link TagCacheProperties} through {@link SettingValue}, and leaves all other properties to Boot. */
final class StrictBindHandler extends AbstractBindHandler {

    private static final Map<String, Function<SettingValue, Object>> READERS = Map.ofEntries(
            entry("tagcache.enabled", SettingValue::flag),
            entry("tagcache.store", value -> value.oneOf(TagCacheProperties.Store.class)),
            entry("tagcache.key-prefix", SettingValue::resolvedText),
            entry("tagcache.default-ttl", SettingValue::ttl),
            entry("tagcache.cache-null-values", SettingValue::flag),
            entry("tagcache.replica-lag", value -> value.duration("0s", "10m")),
            entry("tagcache.near.enabled", SettingValue::flag),
            entry("tagcache.near.max-size", SettingValue::partOfHeap),
            // Heartbeats cannot keep a shorter lease alive, and a dead node stalls evictions for the whole of a longer
            // one.
            entry("tagcache.near.lease", value -> value.duration("100ms", "1m")),
            entry("tagcache.redis.timeout", value -> value.duration("1ms", "10m")),
            entry("tagcache.redis.connect-timeout", value -> value.duration("1ms", "10m")),
            entry("tagcache.redis.max-undelivered", SettingValue::count),
            entry("tagcache.lock.wait", value -> value.duration("1ms", "1h")),
            entry("tagcache.lock.expiry", value -> value.duration("100ms", "1h")),
            // A Redis string holds 512MB, and the entry's tags are in the same string.
            entry("tagcache.limits.value-size", value -> value.size("1B", "256MB")),
            entry("tagcache.jdbc.enabled", SettingValue::flag),
            entry("tagcache.verify.rate", SettingValue::share),
            entry("tagcache.verify.on-stale", value -> value.oneOf(TagCacheProperties.OnStale.class)),
            entry("tagcache.limits.tags", SettingValue::count),
            entry("tagcache.limits.tag-length", SettingValue::count));

    StrictBindHandler(BindHandler parent) {
        super(parent);
    }

    /** {@return the names of the properties that are read here} */
    static Set<String> properties() {
        return READERS.keySet();
    }

    /**
     * A section's own value, such as an empty {@code near:} in YAML, would fail on Boot 3 and hide the section on Boot
     * 4.
     */
    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        boolean section = UnknownProperties.isSection(name.toString());
        return super.onStart(
                name, section ? target.withBindRestrictions(BindRestriction.NO_DIRECT_PROPERTY) : target, context);
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        Object bound = READERS.containsKey(name.toString()) ? read(name, context) : result;
        return bound == null ? null : super.onSuccess(name, target, context, bound);
    }

    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error) throws Exception {
        if (error instanceof ConversionException && READERS.containsKey(name.toString())) {
            return read(name, context);
        }
        return super.onFailure(name, target, context, error);
    }

    /** Returns null for a blank value, such as {@code ${TTL:}}, which leaves the default in place. */
    private static @Nullable Object read(ConfigurationPropertyName name, BindContext context) {
        ConfigurationProperty property = context.getConfigurationProperty();
        Function<SettingValue, Object> reader = READERS.get(name.toString());
        if (property == null || reader == null) {
            return null;
        }
        String text = context.getBinder().bind(name, Bindable.of(String.class)).orElse("");
        return text.isBlank() ? null : reader.apply(new SettingValue(name.toString(), text, property.getOrigin()));
    }
}
