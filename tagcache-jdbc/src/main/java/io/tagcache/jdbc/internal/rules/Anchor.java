package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import io.tagcache.jdbc.internal.parse.Conditions;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.SqlText;
import io.tagcache.jdbc.internal.parse.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Columns of a table, with the only values that a statement's rows can have in them. With no columns, any row counts.
 *
 * @param columns the columns, by name
 * @param values for each column, where its values are
 */
record Anchor(List<Column> columns, List<Values> values) {

    /** Past this many combinations of values, the table takes their place. */
    static final int MOST_VALUES = 2000;

    static final Anchor NONE = new Anchor(List.of(), List.of());

    private static final int MOST_COLUMNS = 3;

    /**
     * The values that an equality allows in one column.
     *
     * @param among the equality
     * @param index the column's position in it
     * @param list whether there may be several
     * @param view the text that has the values, if that is a view's and not the statement's
     */
    record Values(
            Conditions.Among among,
            int index,
            boolean list,
            @Nullable SqlText view) {}

    /** Picks the key if all its columns are fixed, or else a unique set of columns, or else the most telling ones. */
    static Anchor choose(Table table, Map<String, Values> fixed) {
        if (!table.key().isEmpty() && table.key().stream().allMatch(column -> fixed.containsKey(column.name()))) {
            return of(table.key(), fixed);
        }
        List<Column> usable = usable(table, fixed);
        Set<String> names = usable.stream().map(Column::name).collect(Collectors.toSet());
        Optional<Set<String>> unique = table.uniques().stream()
                .filter(names::containsAll)
                .min(Comparator.comparing(each -> new TreeSet<>(each).toString()));
        return unique.isPresent()
                ? of(
                        usable.stream()
                                .filter(column -> unique.get().contains(column.name()))
                                .toList(),
                        fixed)
                : of(withOneList(usable, fixed).stream().limit(MOST_COLUMNS).toList(), fixed);
    }

    /** Takes all that a write's condition says of its rows. */
    static Anchor all(Table table, Map<String, Values> fixed) {
        Set<Column> columns = new LinkedHashSet<>(choose(table, fixed).columns);
        usable(table, fixed).stream()
                .filter(column -> !valuesOf(column, fixed).list)
                .forEach(columns::add);
        return of(List.copyOf(columns), fixed);
    }

    /** Numbers and UUIDs come first, since they tend to pick fewer rows than text or a flag does. */
    private static List<Column> usable(Table table, Map<String, Values> fixed) {
        return table.columns().values().stream()
                .filter(column -> fixed.containsKey(column.name()) && canAnchor(column))
                .sorted(Comparator.comparing((Column column) -> column.type() == ValueType.BOOLEAN)
                        .thenComparing(column -> column.type().isText())
                        .thenComparing(Column::name))
                .toList();
    }

    static boolean canAnchor(Column column) {
        return column.type().hasTokens()
                && Watch.PLAIN_NAME.matcher(column.name()).matches();
    }

    /** Two lists would multiply the tags. */
    private static List<Column> withOneList(List<Column> columns, Map<String, Values> fixed) {
        Optional<Conditions.Among> first = columns.stream()
                .map(column -> valuesOf(column, fixed))
                .filter(Values::list)
                .map(Values::among)
                .findFirst();
        return columns.stream()
                .filter(column ->
                        !valuesOf(column, fixed).list || first.equals(Optional.of(valuesOf(column, fixed).among)))
                .toList();
    }

    private static Values valuesOf(Column column, Map<String, Values> fixed) {
        return Objects.requireNonNull(fixed.get(column.name()));
    }

    private static Anchor of(List<Column> columns, Map<String, Values> fixed) {
        List<Column> sorted =
                columns.stream().sorted(Comparator.comparing(Column::name)).toList();
        return new Anchor(
                sorted, sorted.stream().map(column -> valuesOf(column, fixed)).toList());
    }

    List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    boolean isKeyOf(Table table) {
        return !columns.isEmpty() && columns.equals(table.key());
    }

    /** Returns whether at most one row of a table has the values. */
    boolean picksOneRow(Table table) {
        return table.isUniqueBy(IntStream.range(0, columns.size())
                .filter(i -> !values.get(i).list)
                .mapToObj(i -> columns.get(i).name())
                .collect(Collectors.toSet()));
    }

    /** Returns the tokens of each combination of values, or null if one is not certain or there are too many. */
    @Nullable
    List<List<String>> tokens(Execution execution) {
        List<Object[]> combinations = combinations(execution);
        if (combinations == null) {
            return null;
        }
        List<List<String>> all = new ArrayList<>(combinations.size());
        for (Object[] combination : combinations) {
            String[] tokens = new String[combination.length];
            for (int i = 0; i < tokens.length; i++) {
                String token = columns.get(i).type().tokenOf(combination[i]);
                if (token == null || token.equals(ValueType.DOUBTFUL)) {
                    return null;
                }
                tokens[i] = token;
            }
            all.add(Arrays.asList(tokens));
        }
        return all;
    }

    /** Returns each combination of values, with one value for each column, or null if there are too many. */
    @Nullable
    @SuppressWarnings("ReferenceEquality")
    List<Object[]> combinations(Execution execution) {
        List<Object[]> combinations = Collections.singletonList(new Object[columns.size()]);
        for (int column = 0; column < columns.size(); column++) {
            if (combinations.isEmpty() || combinations.get(0)[column] != null) {
                continue;
            }
            List<Object[]> extended = new ArrayList<>();
            int count = alternatives(column, execution).size();
            if ((long) count * combinations.size() > MOST_VALUES) {
                return null;
            }
            combinations.forEach(each -> IntStream.range(0, count).forEach(i -> extended.add(each.clone())));
            // The columns of one tuple take their values together.
            for (int other = column; other < columns.size(); other++) {
                if (values.get(other).among == values.get(column).among) {
                    List<Object> alternatives = alternatives(other, execution);
                    for (int i = 0; i < extended.size(); i++) {
                        extended.get(i)[other] = alternatives.get(i % count);
                    }
                }
            }
            combinations = extended;
        }
        return combinations;
    }

    private List<Object> alternatives(int column, Execution execution) {
        Values source = values.get(column);
        List<Object> alternatives = new ArrayList<>();
        for (List<Node> row : source.among.rows()) {
            Node node = row.get(source.index);
            for (Object value : source.view != null ? source.view.valuesAt(node) : execution.valuesAt(node)) {
                if (!source.among.array()) {
                    alternatives.add(asSeenBy(columns.get(column), node, value));
                } else if (value instanceof List<?> elements) {
                    elements.forEach(element -> alternatives.add(asSeenBy(columns.get(column), node, element)));
                } else {
                    alternatives.add(Value.Special.UNCERTAIN);
                }
            }
        }
        return alternatives;
    }

    /** Returns a value, unless the database may take it for another when it meets this column. */
    static Object asSeenBy(Column column, Node node, Object value) {
        boolean converted =
                Conditions.isCast(node) && column.type() != ValueType.INTEGER && column.type() != ValueType.UUID;
        boolean position = column.filling() == Column.Filling.ENUM
                && value instanceof String text
                && text.strip().matches("[-+]?\\d*");
        return converted || position ? Value.Special.UNCERTAIN : value;
    }
}
