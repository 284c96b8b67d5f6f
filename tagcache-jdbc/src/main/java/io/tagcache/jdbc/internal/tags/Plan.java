package io.tagcache.jdbc.internal.tags;

import io.tagcache.jdbc.internal.schema.Catalogue;
import io.tagcache.jdbc.internal.schema.Schema;
import io.tagcache.jdbc.internal.schema.Table;
import io.tagcache.jdbc.internal.schema.Trait;
import io.tagcache.jdbc.internal.sql.ParsedSql;
import io.tagcache.jdbc.internal.sql.ParsedSql.Control;
import io.tagcache.jdbc.internal.sql.ParsedSql.Kind;
import io.tagcache.jdbc.internal.sql.ParsedSql.Operand;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one statement reads and changes in one schema, whatever its parameters. It does not change once it is made. */
final class Plan {

    final ParsedSql sql;
    final Schema schema;

    /** The tables that it reads, other than by key. */
    final List<SqlTags.OfTable> scanned = new ArrayList<>();

    final List<KeyedRows> readByKey = new ArrayList<>();
    final List<SqlTags.OfTable> rewritten = new ArrayList<>();
    SqlTags.@Nullable OfTable insertsInto;

    @Nullable
    KeyedRows writtenByKey;

    boolean readsAnything;
    boolean writesAnything;
    Control control;

    /** Why it is treated coarsely, if it is. */
    @Nullable
    String problem;

    /** False if metadata was lacking that may be there next time. */
    boolean reusable = true;

    private Plan(ParsedSql sql, Schema schema) {
        this.sql = sql;
        this.schema = schema;
        this.control = sql.control();
        this.problem = sql.problem();
        this.readsAnything = problem != null;
        this.writesAnything = readsAnything && sql.kind().writes();
    }

    static Plan of(ParsedSql sql, Schema schema, Connection connection, Predicate<String> ignored) {
        Plan plan = new Plan(sql, schema);
        if (plan.writesAnything || (sql.tables().isEmpty() && sql.calls().isEmpty())) {
            return plan;
        }
        Catalogue catalogue = schema.catalogue(connection);
        if (catalogue == null) {
            return withoutMetadata(sql, schema, "the database's metadata cannot be read");
        }
        plan.new Resolution(catalogue, connection, ignored).run();
        return plan;
    }

    /** Makes a plan that rests on nothing but the text, and on the functions that are known already. */
    static Plan withoutMetadata(ParsedSql sql, Schema schema, String problem) {
        Plan plan = new Plan(sql, schema);
        plan.reusable = false;
        if (!sql.tables().isEmpty() || !sql.calls().isEmpty()) {
            plan.coarse(sql.kind().writes(), problem);
        }
        Catalogue catalogue = schema.known();
        if (catalogue != null) {
            plan.followCalls(catalogue);
        }
        return plan;
    }

    boolean reads() {
        return readsAnything || !scanned.isEmpty() || !readByKey.isEmpty();
    }

    boolean writes() {
        return writesAnything || insertsInto != null || writtenByKey != null || !rewritten.isEmpty();
    }

    private void followCalls(Catalogue catalogue) {
        for (String name : sql.calls()) {
            if (catalogue.has(name, Trait.WRITING_FUNCTION)) {
                coarse(true, "the function " + name + " may write");
            } else if (catalogue.has(name, Trait.READING_FUNCTION)
                    && !sql.kind().writes()) {
                coarse(false, "the function " + name + " may read tables");
            }
        }
    }

    private void coarse(boolean writes, String reason) {
        if (problem == null || (writes && !writesAnything)) {
            problem = reason;
        }
        readsAnything = true;
        writesAnything |= writes;
    }

    /** Looks the statement's names up. */
    private final class Resolution {

        private final Catalogue catalogue;
        private final Connection connection;
        private final Predicate<String> ignored;
        private final Set<String> reached = new HashSet<>();

        Resolution(Catalogue catalogue, Connection connection, Predicate<String> ignored) {
            this.catalogue = catalogue;
            this.connection = connection;
            this.ignored = ignored;
        }

        void run() {
            followCalls(catalogue);
            for (String name : sql.tables()) {
                boolean isTarget = name.equals(sql.target());
                if (ignored.test(name) || (!isTarget && sql.localNames().contains(name) && !catalogue.knows(name))) {
                    continue;
                }
                if (isTarget) {
                    writeTarget(name);
                } else if (sql.kind() == Kind.OTHER_WRITE) {
                    rewrite(name);
                } else if (sql.kind() == Kind.QUERY) {
                    read(name);
                }
            }
        }

        private void read(String name) {
            Map<String, List<Operand>> conditions = sql.conditions().get(name);
            if (!catalogue.isPlainTable(name)) {
                coarse(false, notPlain(name));
                return;
            }
            Table table = conditions == null ? null : schema.table(catalogue, name, connection);
            if (conditions != null && table != null && table.isKeyedBy(conditions)) {
                readByKey.add(new KeyedRows(name, table, conditions));
            } else {
                scanned.add(new SqlTags.OfTable(name));
            }
        }

        private void writeTarget(String name) {
            Table table = writable(name);
            if (table == null) {
                return;
            } else if (sql.kind() == Kind.INSERT) {
                insertsInto = new SqlTags.OfTable(name);
                return;
            }
            Map<String, List<Operand>> conditions = sql.conditions().getOrDefault(name, Map.of());
            boolean keepsKey = Collections.disjoint(sql.assigned(), table.key().keySet());
            if (keepsKey && table.isKeyedBy(conditions)) {
                writtenByKey = new KeyedRows(name, table, conditions);
            } else {
                rewritten.add(new SqlTags.OfTable(name));
            }
            for (Table.Cascade cascade : table.cascades()) {
                // A column outside the key may be computed from those that are set.
                boolean mayChange = !keepsKey || !table.key().containsKey(cascade.column());
                if (sql.kind() == Kind.DELETE ? cascade.onDelete() : cascade.onUpdate() && mayChange) {
                    rewrite(cascade.child());
                }
            }
        }

        /** Notes that any row of a table may change in any way, and with it those that refer to it. */
        private void rewrite(String name) {
            Table table = reached.add(name) ? writable(name) : null;
            if (table != null) {
                if (!ignored.test(name)) {
                    rewritten.add(new SqlTags.OfTable(name));
                }
                table.cascades().stream()
                        .filter(cascade -> cascade.onUpdate() || cascade.onDelete())
                        .forEach(cascade -> rewrite(cascade.child()));
            }
        }

        /** Returns a table, or null if a write to it is not understood. */
        private @Nullable Table writable(String name) {
            if (catalogue.has(name, Trait.NO_TRANSACTIONS)) {
                control = Control.MAY_COMMIT;
            }
            if (!catalogue.isPlainTable(name)) {
                coarse(true, notPlain(name));
                return null;
            } else if (catalogue.has(name, Trait.TRIGGER)) {
                coarse(true, name + " has a trigger");
                return null;
            }
            Table table = schema.table(catalogue, name, connection);
            if (table == null) {
                reusable = false;
                coarse(true, "the keys of " + name + " cannot be read");
            }
            return table;
        }

        private String notPlain(String name) {
            if (catalogue.has(name, Trait.LINKED)) {
                return name + " shares its rows with another table, or depends on one";
            }
            return name + (catalogue.knows(name) ? " is a view, or the like" : " is not among the database's tables");
        }
    }
}
