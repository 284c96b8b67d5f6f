package io.tagcache.jdbc.testing.generated;

import io.tagcache.jdbc.testing.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes inserts, updates, deletes, upserts and batches from a seed. Some break a constraint, and so fail. */
public final class RandomWrites {

    private final RandomSchema schema;
    private final Random random;
    private Template template;
    private RandomSchema.Shape table;

    public RandomWrites(RandomSchema schema, long seed) {
        this.schema = schema;
        this.random = new Random(seed * 104_729);
    }

    public Sql next() {
        template = new Template(random);
        table = schema.tables.get(random.nextInt(schema.tables.size()));
        int kind = random.nextInt(20);
        String text = kind < 6 ? insert() : kind < 8 ? upsert() : kind < 11 ? delete() : update();
        return template.finish(text, random.nextInt(8) == 0 ? 3 : 1, false, 0);
    }

    /** Returns the inserts of a parent and of its child, for one transaction. The parent may be there already. */
    public List<Sql> nextFamily() {
        RandomSchema.Shape child = schema.tables.get(1 + random.nextInt(schema.tables.size() - 1));
        RandomSchema.Shape parent = child.parent();
        Object id = parent.textKey() || random.nextBoolean()
                ? RandomSchema.value(random, child, "p")
                : 5 + random.nextInt(6);
        Sql first = insertOf(parent, row(parent, id, RandomSchema.value(random, parent, "p")));
        if (schema.database != Database.H2 && random.nextInt(3) > 0) {
            // It adds one row, and passes over the other if that is there.
            List<Object> rows = new ArrayList<>(first.parameters());
            rows.addAll(row(parent, newKey(parent), RandomSchema.value(random, parent, "p")));
            String text = first.text() + ", (?, ?, ?, ?, ?)";
            first = new Sql(
                    schema.database == Database.MARIADB
                            ? text.replace("insert", "insert ignore")
                            : text + " on conflict do nothing",
                    List.of(rows),
                    false,
                    0);
        }
        return List.of(first, insertOf(child, row(child, newKey(child), id)));
    }

    private Object newKey(RandomSchema.Shape of) {
        return of.textKey() ? RandomSchema.value(random, of, "id") : 5 + random.nextInt(20);
    }

    private List<Object> row(RandomSchema.Shape of, Object id, Object parent) {
        return List.of(id, parent, random.nextInt(3), random.nextInt(3), RandomSchema.value(random, of, "s"));
    }

    private static Sql insertOf(RandomSchema.Shape into, List<Object> row) {
        return new Sql(
                "insert into " + into.name() + " (id, p, a, b, s) values (?, ?, ?, ?, ?)", List.of(row), false, 0);
    }

    private String value(String column) {
        return template.value(table, column, !column.equals("id"));
    }

    private String insert() {
        List<String> columns = new ArrayList<>(List.of("p", "b"));
        Stream.of("a", "s").filter(column -> random.nextInt(3) > 0).forEach(columns::add);
        if (!table.counts() || random.nextBoolean()) {
            columns.add("id");
        }
        Collections.shuffle(columns, random);
        // The value of an expression is not known, as a generated key is not.
        String form = !table.textKey() && random.nextBoolean() ? "%s + 0" : "%s";
        String rows = Stream.generate(() -> columns.stream()
                        .map(column -> column.equals("id") ? form.formatted(value(column)) : value(column))
                        .collect(Collectors.joining(", ", "(", ")")))
                .limit(random.nextInt(6) == 0 ? 2 : 1)
                .collect(Collectors.joining(", "));
        return "insert into " + table.name() + " (" + String.join(", ", columns) + ") values " + rows;
    }

    private String upsert() {
        String rest = " into %s (id, p, a, s)%%s values (%s, %s, %s, %s)"
                .formatted(table.name(), value("id"), value("p"), value("a"), value("s"));
        String key = table.uniqueText() && random.nextBoolean() ? "s" : "id";
        return switch (schema.database) {
            case H2 -> "merge" + rest.formatted(" key (" + key + ")");
            case POSTGRESQL ->
                "insert" + rest.formatted("") + " on conflict (" + key + ") do update set " + assignment("a");
            case MARIADB ->
                random.nextInt(3) == 0
                        ? "replace" + rest.formatted("")
                        : "insert" + rest.formatted("") + " on duplicate key update " + assignment("a");
        };
    }

    private String delete() {
        return "delete from " + table.name() + " where "
                + (random.nextBoolean() ? "id = " + value("id") : condition() + " and " + condition());
    }

    private String update() {
        List<String> columns = new ArrayList<>(List.of("p", "a", "b", "s"));
        Collections.shuffle(columns, random);
        List<String> assigned =
                random.nextInt(6) == 0 ? List.of("id") : columns.subList(0, RandomSchema.pick(random, 1, 1, 1, 2, 3));
        return "update " + table.name() + " set "
                + assigned.stream().map(this::assignment).collect(Collectors.joining(", ")) + " where "
                + (random.nextBoolean() ? "id = " + value("id") : condition())
                + (random.nextInt(5) == 0 ? " and " + condition() : "");
    }

    private String assignment(String column) {
        boolean computed = (column.equals("a") || column.equals("b")) && random.nextInt(4) == 0;
        return column + " = " + (computed ? "mod(" + table.name() + "." + column + " + 1, 3)" : value(column));
    }

    private String condition() {
        String column = RandomSchema.pick(random, "id", "p", "a", "b", "s");
        return switch (random.nextInt(8)) {
            case 0 -> column + " in (" + value(column) + ", " + value(column) + ")";
            case 1 -> "a > " + value("a");
            case 2 -> column + " = " + value(column) + " or b = " + value("b");
            default -> column + " = " + value(column);
        };
    }
}
