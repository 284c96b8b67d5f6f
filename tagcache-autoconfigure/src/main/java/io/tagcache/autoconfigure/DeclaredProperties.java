package io.tagcache.autoconfigure;

import java.lang.reflect.Parameter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.Name;

/** The properties that the records declare, by name. Each is a parameter of a record's constructor. */
final class DeclaredProperties {

    static final Map<String, Parameter> OF_ALL = of("tagcache.", TagCacheProperties.class);

    /** The names here are what follows the name of the cache. */
    static final Map<String, Parameter> OF_ONE_CACHE = of("", SingleCacheProperties.class);

    private DeclaredProperties() {}

    static boolean isSection(String name) {
        return name.equals("tagcache.caches")
                || OF_ALL.keySet().stream().anyMatch(known -> known.startsWith(name + "."));
    }

    private static Map<String, Parameter> of(String prefix, Class<?> type) {
        Map<String, Parameter> properties = new LinkedHashMap<>();
        for (Parameter parameter : BeanUtils.getResolvableConstructor(type).getParameters()) {
            Name renamed = parameter.getAnnotation(Name.class);
            String name = prefix
                    + (renamed != null ? renamed.value() : DataObjectPropertyName.toDashedForm(parameter.getName()));
            properties.putAll(
                    parameter.getType().isRecord() ? of(name + ".", parameter.getType()) : Map.of(name, parameter));
        }
        return properties;
    }
}
