package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.Change;
import io.tagcache.jdbc.internal.parse.ChangeParser;
import io.tagcache.jdbc.internal.parse.Cursor;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.NotUnderstood;
import io.tagcache.jdbc.internal.parse.SqlText;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Judges SQL that is not parsed by the words in it: the body of a routine or a trigger, or a statement with unknown
 * syntax. Any name may be a table, so it finds at least the tables that the code reads and writes.
 */
final class Code {

    /** After one of these, anything may happen. */
    private static final Set<String> UNBOUNDED = Nodes.words(
            "execute exec call prepare create alter drop rename truncate copy load refresh grant revoke import runscript do handler");

    private static final Set<String> NOT_A_WRITE_AFTER = Nodes.words("for key do on");

    private final Effects effects;
    private final Kind kind;
    private final String name;

    /** What the code is allowed to do. */
    enum Kind {
        /** A view, or a function that the database keeps from writing. */
        READING,
        WRITING,
        /** A statement in which even the target of a write is in doubt. */
        UNPARSED
    }

    Code(Effects effects, Kind kind, String name) {
        this.effects = effects;
        this.kind = kind;
        this.name = name;
    }

    void scan(SqlText text) {
        if (text.problem() == null) {
            scan(text.nodes());
        } else if (kind == Kind.READING) {
            effects.readAnything("the code of " + name + " is not understood");
            scan(text.words());
        } else {
            effects.writeAnything("the code of " + name + " is not understood");
        }
    }

    void scan(List<Node> nodes) {
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            boolean declares =
                    Nodes.at(nodes, i + 2).is("as") && Nodes.at(nodes, i + 3).isParentheses();
            if (!declares
                    && (effects.schema.table(node.name()) == null
                            || !effects.schema.routines(node.name()).isEmpty()
                            || !Nodes.at(nodes, i + 1).isParentheses())) {
                effects.notice(nodes, i);
            }
            if (node.isName() && !isField(nodes, i)) {
                name(nodes, i);
            }
            if (node.kind() == Node.Kind.WORD) {
                keyword(nodes, i);
            }
            scan(node.children());
        }
    }

    private static boolean isField(List<Node> nodes, int i) {
        String owner = Nodes.at(nodes, i - 2).name();
        return Nodes.at(nodes, i - 1).is(".") && (owner.equals("new") || owner.equals("old"));
    }

    private void name(List<Node> nodes, int i) {
        String word = nodes.get(i).name();
        effects.readWholeIfKnown(word);
        boolean system = Nodes.at(nodes, i + 1).is(".")
                ? effects.schema.dialect().isSystemSchema(word)
                        && !Nodes.at(nodes, i + 3).isParentheses()
                        && !Nodes.at(nodes, i - 1).is("::")
                : word.startsWith("pg_")
                        && (Nodes.at(nodes, i - 1).is("from")
                                || Nodes.at(nodes, i - 1).is("join"));
        if (system) {
            effects.doubt(Doubt.Kind.OTHER, "it reads a system table");
        }
    }

    private void keyword(List<Node> nodes, int i) {
        Node word = nodes.get(i);
        Node before = Nodes.at(nodes, i - 1);
        Node after = Nodes.at(nodes, i + 1);
        boolean function = after.isParentheses() && (word.is("insert") || word.is("replace") || word.is("truncate"));
        boolean clause = (word.is("do")
                        && (after.is("nothing") || after.is("update") || effects.schema.dialect() == Dialect.MYSQL))
                || (word.is("handler") && after.is("for"));
        if ((word.is("update") || word.is("share")) && (before.is("for") || before.is("key") || before.is("in"))) {
            effects.locks = true;
        } else if (word.isAny(UNBOUNDED) && !function && !clause) {
            unbounded();
        } else if (word.isAny(ChangeParser.VERBS)
                && !function
                && !(word.is("update") && before.isAny(NOT_A_WRITE_AFTER) && after.is("set"))) {
            write(nodes, i);
        } else if (kind == Kind.UNPARSED && word.is("into") && !after.is("@")) {
            unbounded();
        } else if (kind != Kind.UNPARSED
                && word.is("set")
                && after.isName()
                && effects.schema.dialect() == Dialect.POSTGRESQL
                && beginsStatement(before)) {
            effects.settings.add(Settings.unknown(name));
        }
    }

    private static boolean beginsStatement(Node before) {
        return before.name().isEmpty() || before.isAny(Set.of(";", "begin", "then", "else", "loop"));
    }

    private void unbounded() {
        if (kind == Kind.READING) {
            effects.readAnything("the code of " + name + " is not understood");
        } else {
            effects.writeAnything(kind == Kind.UNPARSED ? name : "the code of " + name + " may write anywhere");
        }
    }

    /** Follows the write that begins at a verb and ends at the next semicolon. */
    private void write(List<Node> nodes, int verb) {
        if (kind != Kind.WRITING) {
            unbounded();
            return;
        }
        List<Node> statement =
                new Cursor(Nodes.from(nodes, verb)).until(at -> at.peek().is(";"));
        try {
            Change change = ChangeParser.parse(statement);
            effects.reach.rewriteTargets(change);
        } catch (NotUnderstood e) {
            unbounded();
        }
    }

    /** Returns the columns that a trigger may set in its own row. */
    static Set<String> columnsSetBy(SqlText body, Table table) {
        Set<String> columns = new HashSet<>();
        return body.problem() == null && findColumnsSet(body.nodes(), columns)
                ? columns
                : table.columns().keySet();
    }

    /** Returns false if the code may replace the whole row. */
    private static boolean findColumnsSet(List<Node> nodes, Set<String> columns) {
        boolean into = false;
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            Node before = Nodes.at(nodes, i - 1);
            Node after = Nodes.at(nodes, i + 1);
            into = (node.is("into") && !before.is("insert"))
                    || node.is("for")
                    || node.is("foreach")
                    || (into && !node.is(";") && !node.is("from"));
            if (node.isName() && node.name().equals("new") && after.is(".")) {
                Node next = Nodes.at(nodes, i + 3);
                boolean assigns = next.is(":=")
                        || next.is("=")
                        || next.is(".")
                        || next.name().equals("[");
                if (into || (assigns && !before.isAny(Set.of("if", "elsif", "elseif", "and", "or", "when", "where")))) {
                    columns.add(Nodes.at(nodes, i + 2).name());
                }
            } else if (node.isName() && node.name().equals("new") && (into || after.is(":=") || after.is("="))) {
                return false;
            } else if (node.is("return")
                    && !(Nodes.at(nodes, i + 2).is(";") && (after.is("new") || after.is("old") || after.isValue()))) {
                return false;
            } else if ((node.is("old") && (into || after.is(":=")))
                    || (node.name().equals("old") && Nodes.at(nodes, i + 3).is(":="))) {
                return false;
            } else if (!findColumnsSet(node.children(), columns)) {
                return false;
            }
        }
        return true;
    }
}
