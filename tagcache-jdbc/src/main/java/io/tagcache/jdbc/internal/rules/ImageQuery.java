package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Column;
import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.catalogue.ValueType;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.Select;
import io.tagcache.jdbc.internal.parse.SqlText;
import io.tagcache.jdbc.internal.parse.Value;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The query for the rows that an update or delete is about to change. It has the statement's own condition, and takes the
 * locks that the statement would, in the same order.
 */
final class ImageQuery {

    /** A larger batch is not worth the time that its query takes to plan. */
    static final int MOST_RUNS = 200;

    private static final int MOST_PARAMETERS = 10_000;

    /** On PostgreSQL, what a column that has been dropped meanwhile reads as. */
    private static final String MISSING = "?missing";

    private final TableWrite write;
    private final Table table;
    private final Dialect dialect;
    private final List<Node> from;
    private final List<Node> condition;

    /** The assigned columns whose change makes PostgreSQL take the lock that also keeps out new children. */
    private final List<Column> uniqueAssigned = new ArrayList<>();

    /** Whether one run of a batch cannot change which rows a later one finds, but for what the counts show. */
    private final boolean runsAreIndependent;

    /**
     * One row before the statement.
     *
     * @param values what a {@link Row} keeps of it
     * @param unchanged the columns that the statement sets to the values that they have
     */
    record Image(Map<String, Object> values, Set<String> unchanged) {}

    private ImageQuery(TableWrite write, Use target, Dialect dialect) {
        this.write = write;
        this.table = write.table;
        this.dialect = dialect;
        this.from = List.of(target.source.table.get(0), target.source.visibleName());
        this.condition = write.change.scope.where;
        Set<String> changing = write.updates() ? Objects.requireNonNull(write.changing) : Set.of();
        this.runsAreIndependent = (write.anchor.picksOneRow(table)
                        && Collections.disjoint(
                                write.anchor.names().stream()
                                        .filter(name -> table.uniques().stream().anyMatch(key -> key.contains(name)))
                                        .toList(),
                                changing))
                || target.block.filters.stream()
                        .flatMap(conjunct -> conjunct.mentions().stream())
                        .noneMatch(ref ->
                                changing.contains(ref.name()) || ref.name().equals(Use.ALL_COLUMNS));
        if (dialect == Dialect.POSTGRESQL) {
            table.columns().values().stream()
                    .filter(column -> write.assigned.containsKey(column.name())
                            && table.uniques().stream().anyMatch(key -> key.contains(column.name())))
                    .forEach(uniqueAssigned::add);
        }
    }

    /** Returns null unless the query surely finds the statement's rows, has no effect, and cannot fail by itself. */
    static @Nullable ImageQuery of(TableWrite write, Use target, Schema schema) {
        Select scope = write.change.scope;
        Effects ofCondition = new Effects(schema);
        new Code(ofCondition, Code.Kind.UNPARSED, "").scan(scope.where);
        boolean safe = !ofCondition.impure
                && !Nodes.anywhere(scope.where, node -> Nodes.isQuery(node.children()) || node.is("rownum"))
                // MySQL would answer these for this query, and not for the application's last statement.
                && !Nodes.anywhere(
                        write.change.assignments.values().stream()
                                .flatMap(List::stream)
                                .toList(),
                        node -> node.is("row_count") || node.is("found_rows"))
                && scope.with.isEmpty()
                && !scope.limit
                && scope.orderBy.isEmpty()
                && !scope.irregular
                && !write.change.lenient
                && write.changing != null
                && (schema.dialect() != Dialect.POSTGRESQL || knowsItsLock(write, write.changing))
                && target.table != null
                && !target.filtered
                && !write.table.is(Table.Trait.NOT_LOCKABLE)
                && !write.table.is(Table.Trait.NO_TRANSACTIONS)
                && !schema.isTemporary(write.table.name());
        return safe ? new ImageQuery(write, target, schema.dialect()) : null;
    }

    /** PostgreSQL takes a stronger lock if a unique column changes, and raising a lock afterwards could deadlock. */
    private static boolean knowsItsLock(TableWrite write, Set<String> changing) {
        return !write.updates()
                || write.table.uniques().stream()
                        .flatMap(Set::stream)
                        .filter(changing::contains)
                        .allMatch(write.assigned::containsKey);
    }

    boolean isWorthwhile(Watches watches, List<Execution> runs, boolean lock) {
        List<Watch> concerned = concerned(watches);
        if (concerned.isEmpty()
                || runs.size() > MOST_RUNS
                || (runs.size() > 1 && !runsAreIndependent)
                || (!lock && table.key().isEmpty())) {
            return false;
        }
        List<String> known = write.anchor.names();
        boolean keyIsKnown = table.key().stream().allMatch(column -> known.contains(column.name()));
        boolean helps = false;
        for (Watch watch : concerned) {
            boolean lacksValues = watch.key() == Watch.KeyKind.NONE ? !known.containsAll(watch.anchor()) : !keyIsKnown;
            // Hibernate sets every column, so only the old values tell which of them change.
            boolean maySpare = write.assigned.size() > 1
                    && !watch.coversAllColumns()
                    && write.assigned.keySet().stream().anyMatch(name -> !watch.concerns(name));
            helps |= lacksValues || maySpare;
        }
        return helps && runs.stream().allMatch(run -> canRun(run, lock, runs.size()));
    }

    private List<Watch> concerned(Watches watches) {
        return watches.on(table.name()).stream()
                .filter(watch -> watch.concernsAny(write.updates() ? write.changing : null))
                .toList();
    }

    private boolean canRun(Execution run, boolean lock, int runs) {
        int[] parameters = parametersOf(run);
        return (long) (parameters.length + uniqueAssigned.size()) * runs <= MOST_PARAMETERS
                && Arrays.stream(parameters).allMatch(run.parameters()::canBind)
                && (!lock || uniqueAssigned.stream().allMatch(column -> newText(column, run) != null));
    }

    private int[] parametersOf(Execution run) {
        return condition.isEmpty()
                ? new int[0]
                : run.text().parametersIn(condition).toArray();
    }

    /** Returns the text of the value that a column is set to, {@link Value.Special#NULL}, or null if it is not certain. */
    private @Nullable Object newText(Column column, Execution run) {
        Node node = Objects.requireNonNull(write.assigned.get(column.name()));
        Object value = Anchor.asSeenBy(column, node, run.valueAt(node, 0));
        return value == Value.Special.NULL || (column.type().isText() && value instanceof String)
                ? value
                : column.type().tokenOf(value);
    }

    /** Returns the rows of each run, or null if there are too many or they cannot be read. */
    @Nullable
    List<List<Image>> run(
            Connection connection, Watches watches, List<Execution> runs, boolean lock, int timeoutSeconds)
            throws SQLException {
        List<Column> columns = columns(watches);
        List<String> locks = locks(lock);
        StringJoiner sql = new StringJoiner(" union all ");
        for (int run = 0; run < runs.size(); run++) {
            for (String suffix : locks) {
                sql.add(branch(run, columns, runs.get(run).text(), suffix, runs.size() > 1));
            }
        }
        try (PreparedStatement statement = connection.prepareStatement(sql.toString())) {
            int position = 1;
            for (Execution run : runs) {
                for (int i = 0; i < locks.size(); i++) {
                    position = bind(statement, position, run, locks.size() > 1);
                }
            }
            if (timeoutSeconds > 0) {
                statement.setQueryTimeout(timeoutSeconds);
            }
            try (ResultSet rows = statement.executeQuery()) {
                return images(rows, columns, runs, lock);
            }
        } catch (SQLException e) {
            // Elsewhere a query that is refused, as for a right or a dropped column, leaves its transaction as it was.
            if (dialect != Dialect.POSTGRESQL
                    && String.valueOf(e.getSQLState()).matches("42.*|90096|90140|90145|HY000")
                    && !isLockFailure(e)) {
                return null;
            }
            throw e;
        }
    }

    /** MySQL reports a lock wait that timed out, and a row that changed since the snapshot, with the general state. */
    private static boolean isLockFailure(SQLException e) {
        return e.getErrorCode() == 1205 || e.getErrorCode() == 1020 || e.getErrorCode() == 3024;
    }

    private List<Column> columns(Watches watches) {
        List<Watch> all = watches.on(table.name());
        return table.columns().values().stream()
                .filter(column -> table.key().contains(column)
                        || (column.type().hasTokens()
                                && all.stream().anyMatch(watch -> watch.anchor().contains(column.name())))
                        || (column.type() != ValueType.OTHER
                                && write.assigned.containsKey(column.name())
                                && (table.cascades().stream()
                                                .anyMatch(cascade ->
                                                        cascade.column().equals(column.name()))
                                        || all.stream()
                                                .anyMatch(watch ->
                                                        !watch.coversAllColumns() && watch.concerns(column.name())))))
                .toList();
    }

    /** Returns what follows the condition, for each query that a run needs. */
    private List<String> locks(boolean lock) {
        String limit = " limit " + (Write.MOST_ROWS + 1);
        if (!lock) {
            return List.of(limit);
        } else if (dialect != Dialect.POSTGRESQL || !write.updates()) {
            return List.of(limit + " for update");
        } else if (uniqueAssigned.isEmpty()) {
            return List.of(limit + " for no key update");
        }
        // A weaker lock would have to be raised, and a stronger one would keep out new children. Either could deadlock.
        String same = uniqueAssigned.stream()
                .map(column -> dialect.quote(column.spelled()) + "::text is not distinct from ?::text")
                .collect(Collectors.joining(" and "));
        return List.of(
                " and not (" + same + ")" + limit + " for update", " and " + same + limit + " for no key update");
    }

    private String branch(int run, List<Column> columns, SqlText text, String suffix, boolean several) {
        StringBuilder select = new StringBuilder("select ").append(run);
        for (Column column : columns) {
            select.append(", ").append(dialect.quote(column.spelled())).append(isReadAsText(column) ? "::text" : "");
        }
        select.append(" from ").append(text.textOf(from));
        select.append(" where (")
                .append(condition.isEmpty() ? "1 = 1" : text.textOf(condition))
                .append(")")
                .append(suffix);
        if (dialect != Dialect.POSTGRESQL) {
            return several ? "(" + select + ")" : select.toString();
        }
        // An error would abort the transaction. A column that was dropped since the catalogue was read is found
        // outside.
        String fallbacks = columns.stream()
                .map(column -> "'" + MISSING + "'::text as " + dialect.quote(column.spelled()))
                .collect(Collectors.joining(", "));
        return "select tagcache_row.* from (select " + fallbacks + ") tagcache_missing, lateral (" + select
                + ") tagcache_row";
    }

    private boolean isReadAsText(Column column) {
        return dialect == Dialect.POSTGRESQL
                && column.type() != ValueType.TEMPORAL
                && column.type() != ValueType.DECIMAL;
    }

    private int bind(PreparedStatement statement, int first, Execution run, boolean withUniques) throws SQLException {
        int position = first;
        for (int index : parametersOf(run)) {
            run.parameters().bind(index, statement, position++);
        }
        for (Column column : withUniques ? uniqueAssigned : List.<Column>of()) {
            statement.setString(position++, newText(column, run) instanceof String text ? text : null);
        }
        return position;
    }

    private @Nullable List<List<Image>> images(ResultSet rows, List<Column> columns, List<Execution> runs, boolean lock)
            throws SQLException {
        List<List<Image>> images = new ArrayList<>();
        runs.forEach(run -> images.add(new ArrayList<>(1)));
        for (int count = 1; rows.next(); count++) {
            int run = rows.getInt(1);
            Image image = new Image(new HashMap<>(), new HashSet<>());
            for (int i = 0; i < columns.size(); i++) {
                read(rows, i + 2, columns.get(i), runs.get(run), image);
            }
            if (count > Write.MOST_ROWS || (!lock && Row.of(table, image.values).key() == null)) {
                return null;
            }
            images.get(run).add(image);
        }
        return images;
    }

    private void read(ResultSet row, int position, Column column, Execution run, Image into) {
        try {
            Object old = isReadAsText(column)
                    ? row.getString(position)
                    : column.type().read(row, position);
            Object kept = MISSING.equals(old) ? null : Row.keepStored(column, old);
            if (kept != null) {
                into.values.put(column.name(), kept);
            }
            Node node = write.assigned.get(column.name());
            if (node != null && OldValues.isSame(column, old, kept, node, run, row, position)) {
                into.unchanged.add(column.name());
            }
        } catch (SQLException | RuntimeException unreadable) {
            // The value stays unknown, and counts as changed.
            into.unchanged.remove(column.name());
        }
    }
}
