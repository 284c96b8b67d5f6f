package io.tagcache.jdbc.internal.sql;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the text of one statement says. All names are unquoted, unqualified and in lower case.
 *
 * @param kind what it does
 * @param control what it may do to its connection's transaction
 * @param tables the names that stand where a table's would
 * @param localNames the aliases and common table expressions that it declares
 * @param calls the names that stand before a parenthesis, and so may be functions
 * @param target the table that an {@code INSERT}, {@code UPDATE} or {@code DELETE} changes
 * @param assigned the columns that an {@code UPDATE} sets
 * @param conditions for each table and column, the only values that the statement's rows can have
 * @param rowCount what the number of rows in its result shows
 * @param problem why it is not understood, if it is not
 */
public record ParsedSql(
        Kind kind,
        Control control,
        Set<String> tables,
        Set<String> localNames,
        Set<String> calls,
        @Nullable String target,
        Set<String> assigned,
        Map<String, Map<String, List<Operand>>> conditions,
        RowCount rowCount,
        @Nullable String problem) {

    static ParsedSql withoutTables(Kind kind, Control control, Set<String> calls, @Nullable String problem) {
        return new ParsedSql(
                kind, control, Set.of(), Set.of(), calls, null, Set.of(), Map.of(), RowCount.SHOWS_NOTHING, problem);
    }

    /** Returns a statement that may change any row of the tables that this query reads. */
    public ParsedSql asWrite() {
        Kind write = problem == null ? Kind.OTHER_WRITE : Kind.UNKNOWN_WRITE;
        return new ParsedSql(write, control, tables, localNames, calls, null, Set.of(), Map.of(), rowCount, problem);
    }

    /** What a statement does to data. */
    public enum Kind {
        QUERY,
        /** It only adds rows to its target. */
        INSERT,
        UPDATE,
        DELETE,
        /** It may change any row of any table that it names, as an upsert or a join in an update does. */
        OTHER_WRITE,
        UNKNOWN_QUERY,
        UNKNOWN_WRITE,
        SCHEMA_CHANGE;

        public boolean writes() {
            return this != QUERY && this != UNKNOWN_QUERY;
        }
    }

    /** What a statement does to a transaction, behind the back of JDBC. */
    public enum Control {
        NONE,
        /** As DDL does on most databases, and as a procedure can. */
        MAY_COMMIT,
        /** After it, the connection's auto-commit mode no longer says whether a transaction is open. */
        MAY_BEGIN,
        ENDS
    }

    /** What the rows of a result show about the rows that a query asked for by key. */
    public enum RowCount {
        /** An aggregate gives a row even if it finds none. */
        SHOWS_NOTHING,
        /** A join may repeat rows, so a result shows only that one of them exists. */
        SHOWS_ONE,
        SHOWS_EACH
    }

    /**
     * What a column is compared with.
     *
     * @param parameter the index of a JDBC parameter, or zero for a literal
     * @param literal the literal's value
     */
    public record Operand(int parameter, @Nullable Object literal) {}
}
