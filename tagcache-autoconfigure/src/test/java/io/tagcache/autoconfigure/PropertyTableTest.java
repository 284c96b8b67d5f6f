package io.tagcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PropertyTableTest {

    /** A row's property, and its default if that is one literal value. */
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(tagcache\\.[a-z.-]+)[^`]*` \\|(?: `([^`]+)` \\|)?");

    @Test
    void theManualListsEveryPropertyWithItsDefault() throws IOException {
        Map<String, String> documented = new HashMap<>();
        ROW.matcher(Files.readString(Path.of("../docs/configuration.md")))
                .results()
                .forEach(row -> documented.put(row.group(1).replaceAll("\\.$", ""), String.valueOf(row.group(2))));

        assertThat(documented)
                .containsExactlyInAnyOrderEntriesOf(metadata().stream()
                        .collect(Collectors.toMap(
                                property -> (String) property.get("name"),
                                property -> String.valueOf(property.get("defaultValue")))));
    }

    @Test
    void everyPropertyHasADescriptionAndIsAcceptedAtStartUp() throws IOException {
        assertThat(metadata()).isNotEmpty().allSatisfy(property -> {
            assertThat((String) property.get("description")).endsWith(".");
            Settings settings = Settings.from(
                    Settings.lines(property.get("name") + "=" + property.getOrDefault("defaultValue", "")));
            assertThat(settings.properties()).isEqualTo(Settings.from().properties());
        });
    }

    private static List<Map<String, Object>> metadata() throws IOException {
        return JsonPath.read(
                Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")),
                "$.properties[?(@.name =~ /tagcache.*/)]");
    }
}
