package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.catalogue.Routine;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a statement does besides the reads and writes that are followed row by row. It is filled while a plan is made. */
final class Effects {

    private static final Set<String> DIRTY_READS = Nodes.words("nolock readuncommitted readpast");
    private static final Set<String> LOCK_HINTS = Nodes.words("updlock holdlock xlock tablockx");

    final Schema schema;

    /** Follows the writes that it sets off. */
    final Reach reach;

    /** The tables of which it may read any row, and those in which it may change any. */
    final Set<String> scanned = new TreeSet<>();

    final Set<String> rewritten = new TreeSet<>();
    final List<Settings.Rule> settings = new ArrayList<>();

    boolean readsAnything;
    boolean writesAnything;
    boolean changesSchema;
    boolean locks;
    boolean namesUnknown;
    boolean transactional = true;

    /** Whether it calls anything but functions of their arguments. */
    boolean impure;

    @Nullable
    Doubt doubt;

    @Nullable
    String problem;

    /** How many views and routines deep the search is. */
    private int depth;

    private final Set<Object> visited = new HashSet<>();

    Effects(Schema schema) {
        this.schema = schema;
        this.reach = new Reach(this, schema);
    }

    void doubt(Doubt.Kind kind, String reason) {
        impure = true;
        if (doubt == null || kind.compareTo(doubt.kind()) > 0) {
            doubt = new Doubt(kind, reason);
        }
    }

    void readAnything(String reason) {
        readsAnything = true;
        impure = true;
        note(reason);
    }

    void writeAnything(String reason) {
        if (!writesAnything) {
            problem = reason;
        }
        readAnything(reason);
        writesAnything = true;
        locks = true;
        transactional &= schema.isTransactional();
    }

    /** Keeps the first reason why the statement is not as precise as it could be. */
    void note(String reason) {
        problem = problem == null ? reason : problem;
    }

    /** Takes over the writes of a part of the statement, but for the tables that it rewrites. */
    void addLimitsOf(Effects part) {
        if (part.writesAnything) {
            writeAnything(String.valueOf(part.problem));
        }
        namesUnknown |= part.namesUnknown;
        transactional &= part.transactional;
        changesSchema |= part.changesSchema;
        locks |= part.locks;
    }

    void addWritesOf(Effects part) {
        addLimitsOf(part);
        rewritten.addAll(part.rewritten);
        settings.addAll(part.settings);
    }

    /** Returns the table that a query names, or null if it gives no tags by itself. */
    @Nullable
    Table lookUp(List<Node> parts) {
        String name = parts.get(parts.size() - 1).name();
        Table table = schema.table(name);
        if (isSystem(parts)) {
            doubt(Doubt.Kind.OTHER, "it reads the system table " + name);
            return null;
        } else if (schema.isIgnored(name) || (table == null && name.equals("dual"))) {
            return null;
        } else if (schema.isTemporary(name)) {
            doubt(Doubt.Kind.OTHER, "it reads the temporary table " + name);
        } else if (table == null) {
            namesUnknown = true;
            readAnything(name + " is not among the database's tables");
            doubt(Doubt.Kind.OTHER, "it reads " + name + ", which is not among the database's tables");
        }
        return table;
    }

    boolean isSystem(List<Node> parts) {
        String name = parts.get(parts.size() - 1).name();
        return schema.dialect().isSystemSchema(Nodes.at(parts, parts.size() - 2).name())
                || (name.startsWith("pg_") && schema.dialect() == Dialect.POSTGRESQL && schema.table(name) == null);
    }

    void readWholeIfKnown(String name) {
        Table table = schema.table(name);
        if (schema.isTemporary(name)) {
            doubt(Doubt.Kind.OTHER, "it reads the temporary table " + name);
        } else if (table != null && !schema.isIgnored(name)) {
            readWhole(table);
        }
    }

    void readWhole(Table named) {
        Table table = schema.rootOf(named);
        String name = table.name();
        switch (table.kind()) {
            case TABLE -> scanned.add(name);
            case TEMPORARY -> doubt(Doubt.Kind.OTHER, "it reads the temporary table " + name);
            case FOREIGN ->
                doubt(Doubt.Kind.OTHER, "it reads " + name + ", whose rows change without a statement here");
            case VIEW -> {
                if (table.is(Table.Trait.HIDDEN_DEFINITION)) {
                    readAnything("the query of the view " + name + " cannot be read");
                }
            }
            default -> readAnything(name + " shares its rows or its name with another kind of table");
        }
        readDefinitions(named);
        readDefinitions(table);
    }

    /** Follows the queries of a view, or the conditions of a table's row security. */
    void readDefinitions(Table table) {
        if (visited.add(table.name())) {
            table.definitions().forEach(definition -> scan(definition, Code.Kind.READING, table.name()));
        }
    }

    void scan(String code, Code.Kind kind, String name) {
        depth++;
        impure = true;
        new Code(this, kind, name).scan(schema.textOf(code));
        depth--;
    }

    /** Looks at one node of an expression for a call, the clock and the like. */
    void notice(List<Node> nodes, int i) {
        Node node = nodes.get(i);
        Node before = Nodes.at(nodes, i - 1);
        Node after = Nodes.at(nodes, i + 1);
        if (node.isName() && after.isParentheses()) {
            if (!before.is("as") && !before.is("::")) {
                call(node.name(), after.children());
            }
        } else if (node.isAny(Builtins.CLOCK_WORDS)) {
            doubt(Doubt.Kind.CLOCK, "it reads the clock (" + node.name() + ")");
        } else if ((node.is("value") && after.is("for"))
                || (before.is(".")
                        && (node.name().equals("nextval") || node.name().equals("currval")))) {
            doubt(Doubt.Kind.OTHER, "it reads a sequence");
        } else if (node.isAny(DIRTY_READS) || (node.is("ur") && before.is("with"))) {
            doubt(Doubt.Kind.UNCOMMITTED, "it may read rows that are not committed");
        } else if (node.isAny(LOCK_HINTS)) {
            locks = true;
        } else if (node.is("sql_calc_found_rows") || node.is("tablesample")) {
            doubt(node.is("tablesample") ? Doubt.Kind.CLOCK : Doubt.Kind.OTHER, "it has " + node.name());
        } else if (node.is("@") && after.isName() && schema.dialect() != Dialect.POSTGRESQL) {
            impure = true;
            if (Nodes.at(nodes, i + 2).is(":=") || before.is("set") || before.is("into")) {
                settings.add(Settings.unknown("@" + after.name()));
                doubt(Doubt.Kind.OTHER, "it sets the variable @" + after.name());
            }
        }
    }

    void callIfKnown(String function) {
        if (schema.dialect() == Dialect.POSTGRESQL
                && schema.routines(function).stream().anyMatch(routine -> routine.origin() == Routine.Origin.USER)) {
            call(function, List.of());
        }
    }

    void call(String function, List<Node> arguments) {
        Set<Routine> routines = schema.routines(function);
        Builtins.Behaviour known = Builtins.of(function, arguments);
        if (routines.isEmpty() && !(schema.dialect() == Dialect.MYSQL && Builtins.isOfHarmlessFamily(function))) {
            callBuiltIn(function, known, arguments);
        }
        for (Routine routine : routines) {
            boolean computes = routine.promise() == Routine.Promise.COMPUTES;
            if (routine.origin() != Routine.Origin.USER && known != Builtins.Behaviour.UNKNOWN) {
                callBuiltIn(function, known, arguments);
            } else if (routine.origin() == Routine.Origin.BUILT_IN) {
                if (routine.promise() == Routine.Promise.NONE) {
                    callBuiltIn(function, Builtins.Behaviour.UNFOLLOWED, arguments);
                }
            } else if (routine.body() != null) {
                // PostgreSQL holds a function to its promise, and MySQL does not.
                boolean mayWrite = routine.promise() == Routine.Promise.NONE || schema.dialect() == Dialect.MYSQL;
                if (visited.add(routine)) {
                    scan(routine.body(), mayWrite ? Code.Kind.WRITING : Code.Kind.READING, function);
                }
            } else if (routine.promise() == Routine.Promise.NONE) {
                writeAnything("the function " + function + " may write");
            } else if (!computes) {
                readAnything("the function " + function + " may read tables");
            }
        }
    }

    private void callBuiltIn(String function, Builtins.Behaviour behaviour, List<Node> arguments) {
        if (function.equals("set_config")) {
            settings.addAll(Settings.ofSetConfig(depth == 0 ? arguments : List.of()));
        }
        switch (behaviour) {
            case HARMLESS -> impure |= function.contains("sleep");
            case CLOCK -> doubt(Doubt.Kind.CLOCK, "it calls " + function + "()");
            case UNFOLLOWED, LOCKS -> {
                locks |= behaviour == Builtins.Behaviour.LOCKS;
                doubt(Doubt.Kind.OTHER, "it calls " + function + "()");
            }
            case WRITES -> {
                writeAnything("the function " + function + " may write");
                doubt(Doubt.Kind.OTHER, "it calls " + function + "()");
                transactional &= !function.startsWith("dblink");
            }
            case UNKNOWN -> {
                namesUnknown |= schema.mayLearnNames();
                writeAnything("the function " + function + " is not known, and may write");
            }
        }
    }
}
