package io.tagcache.jdbc.internal.catalogue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is true of all the tables and views of one name, in whatever schema or case. So nothing depends on a connection's
 * search path, and what is said of a name is safe for whichever table a statement means. Names are in lower case.
 *
 * @param name its name
 * @param kind what it is
 * @param locations the tables that have the name
 * @param columns the columns that all of them have, in their order
 * @param key the columns of the primary key, by name; none unless they all have tokens
 * @param uniques the sets of columns in which no two rows are equal, with the primary key
 * @param references the foreign keys of one column that every row is sure to meet
 * @param cascades the foreign keys through which a write to it changes other rows
 * @param triggers its triggers and rules
 * @param definitions the queries of a view, or the conditions of a table's row security
 * @param root the partitioned table that a partition belongs to
 * @param traits what else matters
 */
public record Table(
        String name,
        Kind kind,
        Set<Location> locations,
        Map<String, Column> columns,
        List<Column> key,
        Set<Set<String>> uniques,
        Set<Reference> references,
        Set<Cascade> cascades,
        Set<Trigger> triggers,
        Set<String> definitions,
        @Nullable String root,
        Set<Trait> traits) {

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** Returns whether no two rows are equal in all of these columns. */
    public boolean isUniqueBy(Set<String> names) {
        return uniques.stream().anyMatch(names::containsAll);
    }

    /** What has rows. */
    public enum Kind {
        /** A table or a materialized view: its rows change only through statements, triggers and foreign keys. */
        TABLE,
        VIEW,
        PARTITION,
        /** Its rows belong to one connection. */
        TEMPORARY,
        /** Its rows change with no statement here, as those of a foreign table or a sequence do. */
        FOREIGN,
        /** It shares rows with other tables, as by inheritance, or the name has several kinds. */
        ENTANGLED
    }

    /** What else matters about a table. */
    public enum Trait {
        /** A write is seen at once, and is not undone by a rollback. */
        NO_TRANSACTIONS,
        ROW_SECURITY,
        PARTITIONED,
        /** The user lacks a right that a locking read of it needs. */
        NOT_LOCKABLE,
        /** Not all tables of the name have the same columns. */
        UNEVEN_COLUMNS,
        /** It has a unique index that is not in {@link Table#uniques}, as one on an expression or a prefix. */
        OTHER_UNIQUES,
        /** The user may not list its triggers. */
        HIDDEN_TRIGGERS,
        /** The user may not list all the tables that refer to it. */
        HIDDEN_CHILDREN,
        /** The user may not read the view's query. */
        HIDDEN_DEFINITION
    }

    /** What a statement does to a row. */
    public enum Event {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    /** Where one table is, as the database spells it. On MySQL the schema is the database. */
    public record Location(String schema, String name) {}

    /** A foreign key from a column of this table. */
    public record Reference(String column, String parent, String parentColumn) {}

    /**
     * One column of a foreign key to this table.
     *
     * @param child the table that has the foreign key
     * @param column the column of this table that it refers to
     * @param onUpdate whether an update of that column changes the child
     * @param onDelete whether a delete changes the child
     */
    public record Cascade(String child, String column, boolean onUpdate, boolean onDelete) {}

    /**
     * A trigger, for one of its events.
     *
     * @param event what fires it
     * @param before whether it can change the row that is being written
     * @param body its code, or null if that cannot be read
     */
    public record Trigger(
            Event event, boolean before, @Nullable String body) {}
}
