package io.tagcache.autoconfigure;

import java.lang.reflect.Parameter;
import java.util.List;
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

    StrictBindHandler(BindHandler parent) {
        super(parent);
    }

    /**
     * A section's own value, such as an empty {@code near:} in YAML, would fail on Boot 3 and hide the section on Boot
     * 4.
     */
    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        boolean section = DeclaredProperties.isSection(name.toString());
        return super.onStart(
                name, section ? target.withBindRestrictions(BindRestriction.NO_DIRECT_PROPERTY) : target, context);
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        Parameter declared = singleValue(name);
        Object bound = declared != null ? read(name, declared, context) : result;
        return bound == null ? null : super.onSuccess(name, target, context, bound);
    }

    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error) throws Exception {
        Parameter declared = singleValue(name);
        if (error instanceof ConversionException && declared != null) {
            return read(name, declared, context);
        }
        return super.onFailure(name, target, context, error);
    }

    private static @Nullable Parameter singleValue(ConfigurationPropertyName name) {
        Parameter declared = DeclaredProperties.OF_ALL.get(name.toString());
        return declared == null || declared.getType() == List.class ? null : declared;
    }

    /** Returns null for a blank value, such as {@code ${TTL:}}, which leaves the default in place. */
    private static @Nullable Object read(ConfigurationPropertyName name, Parameter declared, BindContext context) {
        ConfigurationProperty property = context.getConfigurationProperty();
        if (property == null) {
            return null;
        }
        String text = context.getBinder().bind(name, Bindable.of(String.class)).orElse("");
        return text.isBlank() ? null : new SettingValue(name.toString(), text, property.getOrigin()).as(declared);
    }
}
