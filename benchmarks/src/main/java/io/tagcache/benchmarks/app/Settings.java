package io.tagcache.benchmarks.app;

import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Converts between a record and text such as {@code "near=false threads=32"}. */
public final class Settings {

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
            .build();

    private Settings() {}

    /** Reads the text. Of two settings with the same name, the later one wins. */
    public static <T extends Record> T parse(String settings, Class<T> type) {
        Map<String, String> values = new TreeMap<>();
        for (String setting : settings.trim().split(" +", -1)) {
            String[] parts = setting.split("=", -1);
            if (parts.length != 2) {
                throw new IllegalArgumentException("Expected name=value, but got '" + setting + "'");
            }
            values.put(parts[0], parts[1]);
        }
        return MAPPER.convertValue(values, type);
    }

    static String format(Record settings) {
        Map<?, ?> values = MAPPER.convertValue(settings, Map.class);
        return values.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }
}
