package io.tagcache.jdbc.internal.parse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the clauses of a statement that writes. */
public final class ChangeParser {

    public static final Set<String> VERBS = Nodes.words("insert update delete merge replace");

    private final Cursor cursor;

    private ChangeParser(List<Node> nodes) {
        this.cursor = new Cursor(nodes);
    }

    /** Returns whether the statement's own verb, after any {@code WITH} clause, is one that writes. */
    public static boolean isChange(List<Node> nodes) {
        Cursor cursor = new Cursor(nodes);
        QueryParser.with(cursor);
        return cursor.peek().isAny(VERBS);
    }

    /**
     * Parses a write.
     *
     * @throws NotUnderstood if it is not certain which tables the statement changes
     */
    public static Change parse(List<Node> nodes) {
        ChangeParser parser = new ChangeParser(nodes);
        List<Map.Entry<String, List<Node>>> with = QueryParser.with(parser.cursor);
        String verb = parser.cursor.next().name();
        parser.cursor.take("low_priority");
        parser.cursor.take("high_priority");
        boolean lenient = parser.cursor.take("ignore");
        Change change = switch (verb) {
            case "update" -> parser.update();
            case "delete" -> parser.delete();
            case "merge" -> parser.merge();
            default -> parser.insert(verb.equals("replace"));
        };
        change.lenient |= lenient;
        change.scope.with.addAll(with);
        return change;
    }

    private Change update() {
        Change change = new Change(Change.Verb.UPDATE);
        change.scope.sources.addAll(
                SourceParser.parse(cursor.until(at -> at.peek().is("set"))));
        cursor.expect("set");
        assignments(cursor.until(QueryParser::atClause), change, change.assignments);
        if (cursor.take("from")) {
            change.scope.sources.addAll(SourceParser.parse(cursor.until(QueryParser::atClause)));
        }
        return condition(change);
    }

    private Change delete() {
        Change change = new Change(Change.Verb.DELETE);
        // MySQL names the targets here, by their aliases. Each is among the sources too.
        List<Node> targets = cursor.until(at -> at.peek().is("from"));
        Cursor.require(targets.stream()
                .noneMatch(node -> node.is("history") || node.kind() == Node.Kind.GROUP || node.isValue()));
        cursor.expect("from");
        boolean joins = !targets.isEmpty();
        change.scope.sources.addAll(SourceParser.parse(cursor.until(
                at -> QueryParser.atClause(at) || (!joins && at.peek().is("using")))));
        if (cursor.take("using")) {
            change.scope.sources.addAll(SourceParser.parse(cursor.until(QueryParser::atClause)));
        }
        return condition(change);
    }

    private Change condition(Change change) {
        change.scope.where = QueryParser.clause(cursor, "where");
        change.scope.orderBy = QueryParser.clause(cursor, "order", "by");
        change.scope.limit = cursor.take("limit") && cursor.next().isValue();
        change.scope.irregular =
                change.scope.where.size() == 3 && change.scope.where.get(0).is("current");
        return returning(change);
    }

    private Change returning(Change change) {
        if (cursor.take("returning")) {
            List<Node> returned = cursor.rest();
            Cursor.require(returned.stream().noneMatch(node -> node.is("or") || node.is("into")));
            change.scope.others.add(returned);
            change.returning = returned;
        }
        Cursor.require(cursor.atEnd());
        return change;
    }

    private static void assignments(List<Node> nodes, Change change, Map<String, List<Node>> into) {
        for (List<Node> assignment : Nodes.split(nodes, ",")) {
            int equals = Nodes.indexOf(assignment, "=");
            Cursor.require(equals > 0);
            List<Node> value = Nodes.from(assignment, equals + 1);
            change.scope.others.add(assignment.subList(1, assignment.size()));
            // A target may be a list, an element, a field or a qualified column: each of its names may be a column.
            List<Node> target = Nodes.bare(assignment.subList(0, equals));
            boolean qualified = target.size() == 3
                    && target.get(1).is(".")
                    && target.get(0)
                            .name()
                            .equals(change.scope.sources.get(0).visibleName().name());
            boolean whole = equals == 1 ? assignment.get(0).isName() : qualified;
            for (Node name : qualified ? target.subList(2, 3) : target) {
                if (name.isName()) {
                    into.put(name.name(), whole && !into.containsKey(name.name()) ? value : List.of());
                }
            }
        }
    }

    private Change insert(boolean replaces) {
        Change change = target(Change.Verb.INSERT);
        change.conflict = replaces ? Change.Conflict.REPLACES : Change.Conflict.FAILS;
        columns(change);
        rows(change);
        if (cursor.take("on", "duplicate", "key", "update")) {
            change.conflict = Change.Conflict.UPDATES;
            assignments(cursor.until(at -> at.peek().is("returning")), change, change.assignments);
        } else if (cursor.take("on", "conflict")) {
            onConflict(change);
        }
        return returning(change);
    }

    private Change target(Change.Verb verb) {
        Change change = new Change(verb);
        cursor.expect("into");
        Select.Source target = new Select.Source();
        target.table = cursor.dottedName();
        if (cursor.take("as")) {
            target.alias = cursor.name();
        }
        change.scope.sources.add(target);
        return change;
    }

    private void columns(Change change) {
        if (cursor.peek().isParentheses() && !Nodes.isQuery(cursor.peek().children())) {
            change.columns = names(cursor.parentheses());
        }
    }

    private static List<String> names(List<Node> list) {
        List<List<Node>> parts = Nodes.split(list, ",");
        Cursor.require(
                parts.stream().allMatch(part -> part.size() == 1 && part.get(0).isName()));
        return parts.stream().map(part -> part.get(0).name()).toList();
    }

    private void rows(Change change) {
        boolean overridden = cursor.take("overriding", "user", "value");
        cursor.take("overriding", "system", "value");
        if (cursor.take("default", "values")) {
            return;
        }
        List<Node> body = cursor.until(at -> at.peek().is("returning")
                || (at.peek().is("on")
                        && (at.peek(1).is("duplicate") || at.peek(1).is("conflict"))));
        Node first = Nodes.at(body, 0);
        if (first.is("set")) {
            Map<String, List<Node>> values = new LinkedHashMap<>();
            assignments(Nodes.from(body, 1), change, values);
            change.columns = List.copyOf(values.keySet());
            change.rows.add(List.copyOf(values.values()));
        } else if (first.is("values") || first.is("value")) {
            int alias = Nodes.indexOf(body, "as");
            List<List<Node>> rows = Nodes.split(body.subList(1, alias < 0 ? body.size() : alias), ",");
            rows.forEach(change.scope.others::add);
            if (!overridden
                    && rows.stream()
                            .allMatch(row -> row.size() == 1 && row.get(0).isParentheses())) {
                rows.forEach(row -> change.rows.add(Nodes.split(row.get(0).children(), ",")));
            }
        } else {
            change.scope.others.add(List.of(new Node(Node.Kind.GROUP, "(", "", -1, -1, body)));
            Cursor.require(first.isParentheses() || Nodes.isQuery(body));
        }
    }

    private void onConflict(Change change) {
        List<Node> target = cursor.until(at -> at.peek().is("do"));
        change.lenient = cursor.take("do", "nothing");
        if (!change.lenient) {
            cursor.expect("do", "update", "set");
            change.conflict = Change.Conflict.UPDATES;
            List<Node> columns = Nodes.at(target, 0).children();
            if (columns.stream().allMatch(node -> node.isName() || node.is(","))
                    && 2 * Nodes.split(columns, ",").size() == columns.size() + 1) {
                change.conflictColumns = names(columns);
            }
            assignments(cursor.until(QueryParser::atClause), change, change.assignments);
            change.scope.others.add(QueryParser.clause(cursor, "where"));
        }
    }

    private Change merge() {
        int using = Nodes.indexOf(
                List.of(cursor.peek(2), cursor.peek(3), cursor.peek(4), cursor.peek(5), cursor.peek(6)), "using");
        Change change = target(using >= 0 ? Change.Verb.MERGE : Change.Verb.INSERT);
        if (using >= 0) {
            change.scope.others.add(cursor.rest());
            return change;
        }
        // H2's own form is an upsert that sets every column that it names.
        columns(change);
        change.conflictColumns = cursor.take("key") ? names(cursor.parentheses()) : List.of();
        change.conflict = Change.Conflict.UPDATES;
        Cursor.require(!change.columns.isEmpty());
        change.columns.stream()
                .filter(column -> !change.conflictColumns.contains(column))
                .forEach(column -> change.assignments.put(column, List.of()));
        rows(change);
        return returning(change);
    }
}
