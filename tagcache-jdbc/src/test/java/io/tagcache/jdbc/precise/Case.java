package io.tagcache.jdbc.precise;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.jdbc.testing.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;

/** A query and the writes that keep or evict it, as {@code precise/cases.txt} lists them. */
record Case(Template read, List<Write> writes) {

    private static final Pattern LINE = Pattern.compile("(?:([HPM]+)\\|)?(.*)");

    record Write(boolean keeps, Template template) {}

    record Sql(String text, List<Object> parameters) {}

    /** A statement whose values are in braces. */
    record Template(String text) {

        private static final Pattern VALUE = Pattern.compile("\\{([^}]*)}");

        Sql fill(boolean literals) {
            List<Object> parameters = new ArrayList<>();
            String sql = VALUE.matcher(text).replaceAll(value -> {
                if (literals) {
                    return Matcher.quoteReplacement(value.group(1));
                }
                parameters.add(parse(value.group(1)));
                return "?";
            });
            return new Sql(sql, parameters);
        }

        private static Object parse(String literal) {
            if (literal.startsWith("array[")) {
                return Stream.of(literal.substring(6, literal.length() - 1).split(", "))
                        .map(Integer::valueOf)
                        .toArray(Integer[]::new);
            }
            return literal.startsWith("'") ? literal.substring(1, literal.length() - 1) : Integer.valueOf(literal);
        }
    }

    static List<Case> all(Database database) {
        List<Case> cases = new ArrayList<>();
        for (String block : text("cases.txt").split("\n\n", -1)) {
            List<String> lines = linesFor(database, block);
            if (!lines.isEmpty() && lines.get(0).startsWith("read ")) {
                List<Write> writes = lines.stream()
                        .skip(1)
                        .map(line -> new Write(line.startsWith("keeps "), afterVerb(line)))
                        .toList();
                cases.add(new Case(afterVerb(lines.get(0)), writes));
            }
        }
        return cases;
    }

    /** Returns the statements of a file beside the cases. */
    static String[] script(Database database, String file) {
        return linesFor(database, text(file)).toArray(String[]::new);
    }

    private static Template afterVerb(String line) {
        return new Template(line.substring(line.indexOf(' ') + 1));
    }

    private static List<String> linesFor(Database database, String text) {
        return text.lines()
                .filter(line -> !line.startsWith("--"))
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .filter(line -> line.group(1) == null
                        || line.group(1).contains(database.name().substring(0, 1)))
                .map(line -> line.group(2))
                .toList();
    }

    private static String text(String file) {
        try {
            return new ClassPathResource("precise/" + file).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
