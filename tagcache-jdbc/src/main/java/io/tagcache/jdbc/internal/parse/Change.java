package io.tagcache.jdbc.internal.parse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The clauses of an insert, an update, a delete or a merge. */
public final class Change {

    public final Verb verb;

    /** Its common table expressions, its tables and its condition. The first source is its target. */
    public final Select scope = new Select();

    /** The columns that an insert names. */
    public List<String> columns = List.of();

    /** The rows of an insert, each with an expression for each column; none if they come from a query. */
    public final List<List<List<Node>>> rows = new ArrayList<>();

    /** What an update or an upsert sets, by column. An empty expression is one that is not understood. */
    public final Map<String, List<Node>> assignments = new LinkedHashMap<>();

    public Conflict conflict = Conflict.FAILS;

    /** The columns in which an upsert looks for its row; none if any unique key counts. */
    public List<String> conflictColumns = List.of();

    public List<Node> returning = List.of();

    /** Whether a row that cannot be written is passed over. */
    public boolean lenient;

    Change(Verb verb) {
        this.verb = verb;
    }

    /** What a statement does to its target. */
    public enum Verb {
        INSERT,
        UPDATE,
        DELETE,
        MERGE
    }

    /** What an insert does about a row that has the same key. */
    public enum Conflict {
        FAILS,
        UPDATES,
        REPLACES
    }
}
