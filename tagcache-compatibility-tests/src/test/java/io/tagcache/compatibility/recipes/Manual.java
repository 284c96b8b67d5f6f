package io.tagcache.compatibility.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps the recipes in the manual the same as those that are tested here. */
final class Manual {

    private Manual() {}

    static void assertShows(String page, Class<?> recipe) throws IOException {
        String source =
                Files.readString(Path.of("src/test/java", recipe.getName().replace('.', '/') + ".java"));

        assertThat(Files.readString(Path.of("../docs", page)))
                .containsIgnoringWhitespaces(source.replaceAll("(?m)^(package|import) .*", ""));
    }
}
