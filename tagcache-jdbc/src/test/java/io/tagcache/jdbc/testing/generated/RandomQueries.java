package io.tagcache.jdbc.testing.generated;

import io.tagcache.jdbc.testing.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes queries from a seed, with inner and outer joins, subqueries, views, aggregates, unions and pages. Each has only one
 * right result: a page's order tells all its different rows apart.
 */
public final class RandomQueries {

    private static final List<String> COLUMNS = List.of("id", "p", "a", "b", "s", "w");

    /**
     * Queries that just miss a rule, which chance alone seldom makes. The table of {@code c} refers to that of {@code p},
     * and that to {@code g}'s. {@code #} is a number, and {@code $} a key of {@code p}.
     */
    private static final List<String> BORDERLINE = """
        select c.id, p.id, p.b from {c} left join {p} on p.id = c.p and p.a <> #
        select c.id, p.b from {c} left join {p} on p.id = $
        select c.b from {p} join {c} on c.a = p.a where p.id in ($, $)
        select c.id, p.id from {c} join {p} on p.id = c.p join {g} on g.id = p.p
        select p.id, c.b from {p} left join {c} on c.p = p.id order by c.b desc, p.id, c.id
        select p.id, count(*) from {p} left join {c} on c.p = p.id group by p.id having count(*) > 1
        select p.id, count(*) n from {p} left join {c} on c.p = p.id group by p.id order by n desc, p.id limit 1
            select p.id from {p} left join {c} on c.p = p.id group by p.id order by count(*) desc, p.id desc limit 1
            select p.id from {p} left join {c} on c.p = p.id group by p.id order by count(*), p.id limit 2
            select c.id, p.a from {c} left join {p} on p.id in ($) where c.a = #
        select p.id, count(*) over () from {p} left join {c} on c.p = p.id order by p.id limit 1
        select p.s, p.b from {p} where p.a <> # order by p.a, p.id limit 3
        select p.b, (select count(*) from {c} where c.p = p.id) from {p} where p.a = #
        select c.b from {p} join {c} on c.p = p.id where p.b = #
        select c.b from {p} join {c} on c.p = p.id""".lines().toList();

    private final RandomSchema schema;
    private final Random random;
    private Template template;
    private int aliases;

    /** @param single whether each row of the first table has at most one of this */
    private record Alias(String name, RandomSchema.Shape table, boolean single) {

        String dot(String column) {
            return name + "." + column;
        }
    }

    /** An equality between a new alias and an earlier one. */
    private record Link(Alias alias, String condition) {}

    public RandomQueries(RandomSchema schema, long seed) {
        this.schema = schema;
        this.random = new Random(seed * 15_485_863);
    }

    public Sql next() {
        template = new Template(random);
        aliases = 0;
        if (chance(4)) {
            return borderline();
        }
        List<Alias> from = new ArrayList<>(List.of(new Alias("x" + aliases++, any(schema.tables), true)));
        List<String> where = new ArrayList<>();
        StringBuilder sql = new StringBuilder(" from ").append(source(from.get(0)));
        boolean sparse = false;
        for (int joins = pick(0, 1, 1, 1, 2, 2); joins > 0; joins--) {
            sparse |= join(from, where, sql, joins == 1);
        }
        // An OR beside a join's equality would let it find more rows than a page's order allows for.
        String form = where.isEmpty() ? "%s" : "(%s)";
        for (int conditions = pick(0, 1, 1, 2); conditions > 0; conditions--) {
            where.add(form.formatted(condition(chance(3) ? any(from) : from.get(0), true)));
        }
        sql.append(where.isEmpty() ? "" : " where " + String.join(" and ", where));
        return switch (sparse ? 9 : random.nextInt(10)) {
            case 0 -> template.finish("select count(*), sum(" + number(any(from)) + ")" + sql, 1, false, 0);
            case 1 -> grouped(from, sql.toString());
            case 2 -> distinct(from, sql.toString());
            case 3, 4, 5, 6 -> page(from, sql.toString());
            default -> {
                String select = "select " + (chance(12) ? "*" : String.join(", ", items(from))) + sql;
                Alias other = new Alias("x" + aliases++, any(schema.tables), true);
                String union = "select " + number(any(from)) + sql + " union all select " + number(other) + " from "
                        + source(other) + " where " + condition(other, false);
                yield template.finish(chance(10) ? union : select, 1, false, 0);
            }
        };
    }

    private Sql borderline() {
        String text = any(BORDERLINE);
        RandomSchema.Shape child = schema.tables.get(text.contains("{g}") ? 2 : pick(1, 2));
        RandomSchema.Shape parent = child.parent();
        if (text.contains("{g}") && parent.parent() == null) {
            return borderline();
        }
        String sql = Pattern.compile("[#$]|\\{.}").matcher(text).replaceAll(part -> switch (part.group()) {
            case "#" -> template.value(parent, "a", false);
            case "$" -> template.value(parent, "id", false);
            case "{c}" -> child.name() + " c";
            case "{p}" -> parent.name() + " p";
            default -> parent.parent().name() + " g";
        });
        boolean ordered = text.contains("order by");
        return template.finish(sql, 1, ordered, ordered && !text.contains("limit") ? 1 : 0);
    }

    /** Adds a join, and returns whether the first table may now be missing from a row. */
    private boolean join(List<Alias> from, List<String> where, StringBuilder sql, boolean last) {
        Link link = link(chance(2) ? from.get(from.size() - 1) : any(from));
        from.add(link.alias);
        String on = " on " + link.condition
                + (chance(5) ? " and (" + condition(chance(3) ? any(from) : link.alias, false) + ")" : "");
        int kind = random.nextInt(20);
        if (kind == 0 && last) {
            sql.append(", ").append(source(link.alias));
            where.add(link.condition);
        } else if (kind == 1) {
            Link inner = link(link.alias);
            from.add(inner.alias);
            sql.append(" left join (%s %s %s on %s)%s"
                    .formatted(
                            link.alias.table.name() + " " + link.alias.name,
                            "join",
                            inner.alias.table.name() + " " + inner.alias.name,
                            inner.condition,
                            on));
        } else {
            sql.append(kind == 2 ? " right join " : kind < 11 ? " join " : " left join ")
                    .append(source(link.alias))
                    .append(on);
        }
        return kind == 2;
    }

    private Link link(Alias to) {
        String name = "x" + aliases++;
        List<RandomSchema.Shape> children = schema.tables.stream()
                .filter(table -> to.table.equals(table.parent()))
                .toList();
        if (chance(8)) {
            String column = pick("a", "b", "s");
            return new Link(new Alias(name, any(schema.tables), false), name + "." + column + " = " + to.dot(column));
        } else if (to.table.parent() != null && (children.isEmpty() || !chance(3))) {
            return new Link(new Alias(name, to.table.parent(), to.single), name + ".id = " + to.dot("p"));
        }
        return new Link(new Alias(name, any(children), false), to.dot("id") + " = " + name + ".p");
    }

    private String source(Alias alias) {
        String table = alias.table.name();
        return switch (random.nextInt(20)) {
                    case 0, 1 -> alias.table.view();
                    case 2 -> "(select * from " + table + pick("", " where a > 0", " order by a, id limit 2") + ")";
                    default -> table;
                }
                + " " + alias.name;
    }

    private String condition(Alias alias, boolean subqueries) {
        String column = pick("id", "id", "p", "p", "a", "b", "s", "s", "w");
        String equality = alias.dot(column) + " = " + value(alias, column);
        return switch (random.nextInt(subqueries ? 20 : 17)) {
            case 0, 1 -> alias.dot(column) + " in (" + value(alias, column) + ", " + value(alias, column) + ")";
            case 2 -> {
                Supplier<String> pair = () -> "(" + value(alias, "a") + ", " + value(alias, "b") + ")";
                // H2 fails on a list of pairs for a view.
                yield "(" + alias.dot("a") + ", " + alias.dot("b") + ")"
                        + (schema.database == Database.H2
                                ? " = " + pair.get()
                                : " in (" + pair.get() + ", " + pair.get() + ")");
            }
            case 3, 4, 5 -> number(alias) + pick(" > 0", " < 2", " <> 1");
            case 6 -> alias.dot(column) + pick(" is null", " is not null");
            case 7 ->
                pick("(%s or %s > 1)", "%s or %s > 1", "not (%s) and %s between 0 and 1")
                        .formatted(equality, number(alias));
            case 17, 18 -> pick("exists ", "not exists ") + subquery(alias, "1");
            case 19 -> number(alias) + pick(" in ", " > any ") + subquery(alias, "%s.a");
            default -> equality;
        };
    }

    private String subquery(Alias outer, String item) {
        Link link = link(outer);
        String where = chance(6)
                ? condition(link.alias, false)
                : link.condition + (chance(3) ? " and " + condition(link.alias, false) : "");
        return "(select " + item.formatted(link.alias.name) + " from " + link.alias.table.name() + " " + link.alias.name
                + " where " + where + ")";
    }

    private List<String> items(List<Alias> shown) {
        List<String> items = new ArrayList<>();
        for (Alias alias : shown) {
            if (chance(8)) {
                items.add(alias.dot("*"));
                continue;
            }
            COLUMNS.stream()
                    .filter(column -> column.equals("id") ? !chance(5) : column.equals("p") ? chance(2) : chance(3))
                    .forEach(column -> items.add(alias.dot(column)));
        }
        if (items.isEmpty() || chance(6)) {
            items.add(subquery(any(shown), pick("count(*)", "sum(%s.b)")));
        }
        return items;
    }

    private Sql page(List<Alias> from, String rest) {
        // Rows that the order does not tell apart must look the same.
        List<Alias> shown =
                chance(2) ? from : from.stream().filter(Alias::single).toList();
        List<String> items = items(shown);
        List<String> order = new ArrayList<>();
        Alias first = chance(3) ? any(shown) : from.get(0);
        switch (random.nextInt(8)) {
            case 0, 1 -> {
                items.add(0, pick(number(first), number(first) + " + 1", subquery(first, "count(*)")) + " as k");
                order.add(pick("k", "1", "k desc"));
            }
            case 2 -> items.add("sum(" + number(first) + ") over ()");
            case 3 -> {}
            default -> order.add(number(first) + pick("", " desc"));
        }
        shown.stream()
                .filter(alias -> !alias.single || alias.equals(from.get(0)))
                .forEach(alias -> order.add(alias.dot("id")));
        return limited("select " + String.join(", ", items) + rest + " order by " + String.join(", ", order));
    }

    private Sql grouped(List<Alias> from, String rest) {
        Alias first = from.get(0);
        String key = first.table.textKey() || chance(3) ? number(first) : first.dot("id");
        String shown = chance(4) ? "" : key + ", ";
        return limited("select " + shown + "count(*) as n, sum(" + number(any(from)) + ")" + rest + " group by " + key
                + (chance(4) ? " having count(*) > 1" : "") + " order by " + pick("", "", "n desc, ", "count(*), ")
                + key);
    }

    private Sql distinct(List<Alias> from, String rest) {
        String items = Stream.of(
                        from.get(0).table.textKey()
                                ? number(from.get(0))
                                : from.get(0).dot("id"),
                        number(any(from)))
                .distinct()
                .collect(Collectors.joining(", "));
        return limited("select distinct " + items + rest + " order by " + items);
    }

    private Sql limited(String query) {
        String limit = pick("", "", " limit 1", " limit 2", " limit 2", " limit 1 offset 1", " limit 2 offset 2");
        return template.finish(query + limit, 1, true, limit.isEmpty() ? random.nextInt(3) : 0);
    }

    private String number(Alias alias) {
        return alias.dot(pick("a", "a", "b", "b", "w"));
    }

    private String value(Alias alias, String column) {
        return template.value(alias.table, column, false);
    }

    private boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
