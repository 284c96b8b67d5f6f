package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.parse.ChangeParser;
import io.tagcache.jdbc.internal.parse.Cursor;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.NotUnderstood;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the statements that are neither queries nor writes of rows. One that it does not know may do anything. */
final class Commands {

    private static final Set<String> DDL =
            Nodes.words("create alter drop rename grant revoke runscript do execute import");
    private static final Set<String> BEGINNING = Nodes.words("begin start autocommit xa chain");
    private static final Set<String> MAINTENANCE = Nodes.words("analyze vacuum checkpoint unlock");
    private static final Set<String> QUIET = Nodes.words("savepoint release listen unlisten notify deallocate");
    private static final Set<String> DESCRIBING = Nodes.words("show describe desc explain");
    private static final Set<String> CHARACTERISTICS = Nodes.words(
            "work transaction tran isolation level read write only committed uncommitted repeatable serializable not deferrable with consistent snapshot ,");

    /** Flyway sets the first together with another setting on every start, which switches nothing. */
    private static final Set<String> FOREIGN_KEY_SWITCHES =
            Nodes.words("foreign_key_checks referential_integrity session_replication_role");

    /** H2's way to ask for these. Flyway does on every start. */
    private static final Set<String> HARMLESS_CALLS =
            Nodes.words("schema database identity scope_identity current_schema h2version");

    private final Effects effects;
    private final Schema schema;
    private final List<Node> nodes;
    private final Cursor cursor;

    Commands(Effects effects, List<Node> nodes) {
        this.effects = effects;
        this.schema = effects.schema;
        this.nodes = nodes;
        this.cursor = new Cursor(nodes);
    }

    /** Notes the statement's effects, and returns what it does to its transaction. */
    Control read() {
        try {
            Control control = known();
            if (control != null) {
                return control;
            }
            return unknown("it is no query, insert, update, delete or merge");
        } catch (NotUnderstood e) {
            return unknown(e.reason());
        }
    }

    /** Notes that the statement may do anything. */
    Control unknown(String reason) {
        effects.writeAnything(reason);
        Node verb =
                nodes.get(0).kind() == Node.Kind.GROUP ? Nodes.at(nodes.get(0).children(), 0) : nodes.get(0);
        effects.changesSchema |= Nodes.anywhere(nodes, node -> node.isAny(DDL));
        if (!verb.isAny(DDL)) {
            findSettings(nodes);
        }
        // The body of a routine has BEGIN in it too, and a sequence has START.
        return !verb.is("create") && !verb.is("alter") && Nodes.anywhere(nodes, node -> node.isAny(BEGINNING))
                ? Control.MAY_BEGIN
                : Control.MAY_COMMIT;
    }

    /** A procedure may change settings, as one that picks a tenant does. */
    private void findSettings(List<Node> part) {
        for (Node node : part) {
            if (node.isName() && !schema.routines(node.name()).isEmpty()) {
                Effects called = new Effects(schema);
                called.call(node.name(), List.of());
                effects.settings.addAll(called.settings);
            }
            findSettings(node.children());
        }
    }

    /** What a statement that ends a transaction on MySQL and H2 does here. */
    private Control commitsImplicitly() {
        return schema.dialect() == Dialect.POSTGRESQL ? Control.NONE : Control.MAY_COMMIT;
    }

    private @Nullable Control known() {
        Node verb = cursor.next();
        List<Node> rest = Nodes.from(nodes, 1);
        if (verb.isAny(QUIET)) {
            return Control.NONE;
        } else if (verb.isAny(MAINTENANCE) || verb.isAny(DESCRIBING)) {
            boolean runs =
                    !verb.is("show") && Nodes.anywhere(rest, node -> node.isAny(ChangeParser.VERBS) || node.isAny(DDL));
            if (runs) {
                return null;
            } else if (Nodes.anywhere(rest, node -> node.is("select"))) {
                new Code(effects, Code.Kind.UNPARSED, "it may write").scan(rest);
            }
            effects.doubt(Doubt.Kind.OTHER, "it runs " + verb.name());
            return verb.isAny(DESCRIBING) ? Control.NONE : commitsImplicitly();
        }
        return switch (verb.kind() == Node.Kind.WORD ? verb.name() : "") {
            case "begin", "start" -> begin(verb, rest);
            case "commit", "end", "rollback", "abort" -> end(verb, rest);
            case "set" -> set(rest);
            case "reset" -> setting(Settings.ofReset(rest));
            case "use" -> setting(Settings.of(schema.dialect() == Dialect.H2 ? Setting.SCHEMA : Setting.CATALOG, rest));
            case "discard" -> cursor.take("all") ? setting(Settings.ofReset(rest)) : Control.NONE;
            case "lock" -> {
                effects.locks = true;
                yield commitsImplicitly();
            }
            case "call" -> call();
            case "truncate" -> truncate();
            case "refresh" -> refresh();
            case "create" -> createTemporary();
            case "drop" -> dropTemporary();
            default -> null;
        };
    }

    private Control setting(Settings.Rule rule) {
        effects.settings.add(rule);
        return Control.NONE;
    }

    private @Nullable Control begin(Node verb, List<Node> rest) {
        if (!rest.stream().allMatch(node -> node.isAny(CHARACTERISTICS))
                || (verb.is("start") && !cursor.take("transaction"))) {
            return null;
        }
        effects.settings.addAll(Settings.ofTransaction(rest, true));
        return Control.BEGINS;
    }

    private @Nullable Control end(Node verb, List<Node> rest) {
        if (!cursor.take("work")) {
            cursor.take("transaction");
        }
        if (cursor.atEnd() || (cursor.take("and", "no", "chain") && cursor.atEnd())) {
            return verb.is("commit") || verb.is("end") ? Control.COMMITS : Control.ROLLS_BACK;
        } else if (verb.is("rollback") && cursor.take("to")) {
            return Control.NONE;
        }
        return Nodes.indexOf(rest, "chain") >= 0 ? Control.MAY_BEGIN : null;
    }

    private @Nullable Control set(List<Node> rest) {
        if (cursor.peek().is("statement")
                || cursor.peek().is("global")
                || cursor.peek().is("password")) {
            return null;
        } else if (Nodes.indexOf(rest, ",") < 0
                && rest.stream().anyMatch(node -> FOREIGN_KEY_SWITCHES.contains(node.name()))) {
            // The tags trust foreign keys, so what was cached while they were off goes when they are on again.
            effects.writeAnything("it switches the checks of foreign keys");
            return commitsImplicitly();
        } else if (Nodes.anywhere(rest, node -> node.kind() == Node.Kind.GROUP)) {
            new Code(effects, Code.Kind.UNPARSED, "it may write").scan(rest);
        }
        if (rest.stream().anyMatch(node -> node.isName() && node.name().equals("autocommit"))) {
            Nodes.split(rest, ",").stream()
                    .filter(part -> part.stream().noneMatch(node -> node.name().equals("autocommit")))
                    .forEach(part -> effects.settings.addAll(Settings.ofSet(part, schema.dialect())));
            return Control.MAY_BEGIN;
        }
        effects.settings.addAll(Settings.ofSet(rest, schema.dialect()));
        // Most of H2's settings commit.
        boolean quiet = cursor.peek().is("@")
                || cursor.peek().is("schema")
                || cursor.peek().is("local")
                || cursor.peek().is("search_path");
        return quiet || schema.dialect() == Dialect.POSTGRESQL || schema.dialect() == Dialect.MYSQL
                ? Control.NONE
                : Control.MAY_COMMIT;
    }

    private @Nullable Control call() {
        boolean asks = cursor.take("next", "value", "for")
                ? !cursor.dottedName().isEmpty() && cursor.atEnd()
                : nodes.size() == 3
                        && nodes.get(1).isAny(HARMLESS_CALLS)
                        && nodes.get(2).children().isEmpty()
                        && schema.routines(nodes.get(1).name()).isEmpty();
        if (!asks) {
            return null;
        }
        effects.doubt(Doubt.Kind.OTHER, "it asks for a sequence or the session");
        return Control.NONE;
    }

    private Control truncate() {
        cursor.take("table");
        List<List<Node>> names = new ArrayList<>();
        do {
            cursor.take("only");
            names.add(cursor.dottedName());
        } while (cursor.take(","));
        List<Node> options = cursor.rest();
        Cursor.require(options.stream()
                .allMatch(node -> node.isAny(Set.of("restart", "continue", "identity", "cascade", "restrict"))));
        names.forEach(
                name -> effects.reach.truncate(effects.reach.writable(name), Nodes.indexOf(options, "cascade") >= 0));
        effects.locks = true;
        return commitsImplicitly();
    }

    private Control refresh() {
        cursor.expect("materialized", "view");
        cursor.take("concurrently");
        effects.reach.rewrite(effects.reach.writable(cursor.dottedName()), Set.of());
        effects.locks = true;
        return commitsImplicitly();
    }

    private @Nullable Control createTemporary() {
        cursor.take("or", "replace");
        cursor.take("memory");
        cursor.take("cached");
        boolean global = cursor.take("global");
        cursor.take("local");
        if (!(cursor.take("temporary", "table") || cursor.take("temp", "table"))
                || (global && schema.dialect() != Dialect.POSTGRESQL)) {
            return null;
        }
        cursor.take("if", "not", "exists");
        List<Node> name = cursor.dottedName();
        List<Node> rest = cursor.rest();
        if (Nodes.anywhere(
                rest,
                node -> node.is("inherits") || node.is("partition") || node.is("references") || node.is("execute"))) {
            return null;
        }
        schema.addTemporary(name.get(name.size() - 1).name());
        if (Nodes.anywhere(rest, node -> node.is("select") || node.is("with"))) {
            int query = Math.max(0, Math.max(Nodes.indexOf(rest, "as"), Nodes.indexOf(rest, "select") - 1));
            Effects filling = new Effects(schema);
            new Code(filling, Code.Kind.UNPARSED, "its query may write").scan(Nodes.from(rest, query));
            effects.addWritesOf(filling);
        }
        return schema.dialect() == Dialect.MYSQL ? Control.NONE : commitsImplicitly();
    }

    private @Nullable Control dropTemporary() {
        boolean temporary = cursor.take("temporary");
        if (!cursor.take("table")) {
            return null;
        }
        cursor.take("if", "exists");
        List<Node> parts = cursor.dottedName();
        String name = parts.get(parts.size() - 1).name();
        if (temporary) {
            return Control.NONE;
        }
        return cursor.atEnd() && schema.isTemporary(name) && schema.table(name) == null ? commitsImplicitly() : null;
    }
}
