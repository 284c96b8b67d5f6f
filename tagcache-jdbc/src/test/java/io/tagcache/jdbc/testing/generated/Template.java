package io.tagcache.jdbc.testing.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A statement's text in which each value is still a choice between a literal and a parameter. */
final class Template {

    private static final Pattern PLACE = Pattern.compile("<(\\d+)>");

    private final Random random;
    private final List<Supplier<Object>> values = new ArrayList<>();

    Template(Random random) {
        this.random = random;
    }

    /** Returns the place of a value of a column. */
    String value(RandomSchema.Shape table, String column, boolean nullable) {
        values.add(() -> nullable && random.nextInt(8) == 0 ? null : RandomSchema.value(random, table, column));
        return "<" + (values.size() - 1) + ">";
    }

    Sql finish(String text, int runs, boolean ordered, int rowsRead) {
        List<Supplier<Object>> parameters = new ArrayList<>();
        boolean literals = runs == 1 && random.nextInt(3) == 0;
        String sql = PLACE.matcher(text).replaceAll(place -> {
            Supplier<Object> value = values.get(Integer.parseInt(place.group(1)));
            if (literals && random.nextInt(4) > 0) {
                Object literal = value.get();
                return literal instanceof String ? "'" + literal + "'" : String.valueOf(literal);
            }
            parameters.add(value);
            return "?";
        });
        return new Sql(
                sql,
                Stream.generate(() -> parameters.stream().map(Supplier::get).toList())
                        .limit(runs)
                        .toList(),
                ordered,
                rowsRead);
    }
}
