package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.Change;
import io.tagcache.jdbc.internal.parse.ChangeParser;
import io.tagcache.jdbc.internal.parse.Cursor;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.NotUnderstood;
import io.tagcache.jdbc.internal.parse.QueryParser;
import io.tagcache.jdbc.internal.parse.Select;
import io.tagcache.jdbc.internal.parse.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** What the statements of one shape read and change in one schema. It does not change once it is made. */
final class Analysis {

    private static final Set<String> QUERIES = Nodes.words("select with values table");
    private static final Set<String> ROUTINES = Nodes.words("function procedure trigger event package");

    final Effects effects;
    final List<TableRead> reads = new ArrayList<>();
    final List<TableWrite> writes = new ArrayList<>();
    final Set<String> tablesRead = new TreeSet<>();
    final Set<String> tablesWritten = new TreeSet<>();
    final Set<String> watches = new TreeSet<>();

    /** The number of temporary tables that were known when it was made. */
    final int temporaryCount;

    ResultShape shape = ResultShape.UNUSED;
    Control control = Control.NONE;

    private final Schema schema;
    private boolean alone = true;

    private Analysis(Schema schema) {
        this.schema = schema;
        this.effects = new Effects(schema);
        this.temporaryCount = schema.temporaryCount();
    }

    static Analysis of(SqlText text, Schema schema) {
        Analysis analysis = new Analysis(schema);
        try {
            analysis.text(text);
        } catch (RuntimeException | StackOverflowError e) {
            analysis = new Analysis(schema);
            analysis.effects.writeAnything(
                    "it could not be analysed: " + e.getClass().getName());
            analysis.control = Control.MAY_BEGIN;
        }
        return analysis.summarize();
    }

    /** Analyses a write of which only the table is known. */
    static Analysis ofAnyWrite(String table, Schema schema) {
        Analysis analysis = new Analysis(schema);
        Node name = new Node(Node.Kind.NAME, table, table, -1, -1, List.of());
        analysis.effects.reach.rewrite(analysis.effects.reach.writable(List.of(name)), Reach.ROW_EVENTS);
        analysis.effects.locks = true;
        return analysis.summarize();
    }

    private void text(SqlText text) {
        String problem = text.problem();
        if (problem != null) {
            List<Node> words = text.words();
            if (Nodes.indexOf(words, ";") < 0
                    && (Nodes.at(words, 0).isAny(QUERIES) || Nodes.at(words, 0).isAny(ChangeParser.VERBS))) {
                unparsed(words, problem);
            } else {
                control = new Commands(effects, words.isEmpty() ? List.of(Node.NONE) : words).unknown(problem);
                if (Nodes.indexOf(words, "use") == 0 || Nodes.indexOf(words, "set") == 0) {
                    effects.settings.add(Settings.unknown("a setting"));
                }
            }
            return;
        }
        List<Node> nodes = text.nodes();
        List<List<Node>> statements = hasBody(nodes) ? List.of(nodes) : Nodes.split(nodes, ";");
        alone = statements.size() == 1;
        for (List<Node> statement : statements) {
            Control own = statement(statement);
            control = alone ? own : control.and(own);
        }
    }

    /** The semicolons in the body of a routine or a block do not end it. */
    private static boolean hasBody(List<Node> nodes) {
        Node first = Nodes.at(nodes, 0);
        List<Node> head = new Cursor(nodes).until(at -> at.peek().is(";"));
        return (first.is("create") && head.stream().anyMatch(node -> node.isAny(ROUTINES)))
                || first.is("declare")
                || (first.is("begin") && Nodes.at(nodes, 2).is("atomic"));
    }

    private Control statement(List<Node> nodes) {
        Node verb = nodes.get(0);
        int inner = Nodes.indexOf(nodes, "for");
        if (verb.is("set")
                && Nodes.at(nodes, 1).is("statement")
                && inner > 2
                && inner < nodes.size() - 1
                && Nodes.split(nodes.subList(2, inner), ",").stream()
                        .allMatch(part -> part.size() == 3
                                && Settings.isHarmless(part.get(0).name()))) {
            return statement(Nodes.from(nodes, inner + 1));
        } else if (!verb.isAny(QUERIES) && !verb.isAny(ChangeParser.VERBS) && !verb.isParentheses()) {
            return new Commands(effects, nodes).read();
        }
        try {
            if (schema.dialect() == Dialect.OTHER) {
                unparsed(nodes, "the database's tables are not known");
            } else if (ChangeParser.isChange(nodes)) {
                change(ChangeParser.parse(nodes));
            } else {
                query(QueryParser.parse(nodes));
            }
        } catch (NotUnderstood e) {
            unparsed(nodes, e.reason());
        }
        return Control.NONE;
    }

    private void unparsed(List<Node> nodes, String reason) {
        if (nodes.get(0).isAny(ChangeParser.VERBS)) {
            effects.writeAnything(reason);
            return;
        }
        effects.changesSchema |=
                Nodes.indexOf(nodes, "into") > 0 && Nodes.indexOf(nodes, "insert") < 0 && Nodes.indexOf(nodes, "@") < 0;
        if (Nodes.anywhere(nodes, node -> node.is("from") || node.is("table"))) {
            effects.readAnything(reason);
        }
        new Code(effects, Code.Kind.UNPARSED, reason).scan(nodes);
    }

    private void query(Select select) {
        Resolver resolver = new Resolver(effects);
        Block top = resolver.resolve(select, null);
        top.fixValues();
        ResultRules rules = new ResultRules(top, alone);
        Map<Use, TableRead> found = new LinkedHashMap<>();
        for (Use use : resolver.tables) {
            TableRead read = rules.read(use, Objects.requireNonNull(use.table));
            found.put(use, read);
            if (read.anchor().columns().isEmpty() && read.link() == null) {
                effects.note("no equality picks its rows of " + read.table().name());
            }
        }
        reads.addAll(ForeignKeys.spareInserts(found));
        shape = rules.shape();
    }

    private void change(Change change) {
        // What a write reads gives no tags, since a method that writes is not cached.
        Effects own = new Effects(schema);
        Block scope = new Resolver(own).resolve(change.scope, null);
        effects.addWritesOf(own);
        effects.locks |= change.verb != Change.Verb.INSERT || change.conflict != Change.Conflict.FAILS;
        if (scope.uses.size() > 1 || change.verb == Change.Verb.MERGE || scope.uses.get(0).source.altered) {
            effects.reach.rewriteTargets(change);
            effects.note("it is a merge, or joins tables");
            return;
        }
        Table table = effects.reach.writable(scope.uses.get(0).source.table);
        if (table != null) {
            scope.fixValues();
            writes.add(new TableWrite(table, change, scope.uses.get(0), effects, alone));
        }
    }

    private Analysis summarize() {
        if (effects.readsAnything) {
            watches.add(Watches.ANYTHING);
        }
        tablesRead.addAll(effects.scanned);
        effects.scanned.forEach(table -> watches.add(Watches.ofTable(table)));
        for (TableRead read : reads) {
            tablesRead.add(read.table().name());
            read.watches().forEach(watch -> watches.add(watch.name()));
        }
        tablesWritten.addAll(effects.rewritten);
        writes.forEach(write -> tablesWritten.addAll(write.tables()));
        if (!effects.scanned.isEmpty()) {
            effects.note("it may read any row of " + String.join(", ", effects.scanned));
        }
        if (!effects.rewritten.isEmpty()) {
            effects.note("it may change any row of " + String.join(", ", effects.rewritten));
        }
        return this;
    }
}
