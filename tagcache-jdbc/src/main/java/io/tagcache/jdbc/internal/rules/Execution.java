package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.SqlText;
import io.tagcache.jdbc.internal.parse.Value;
import java.util.List;

/** One run of a statement: its text, which has its literals, and its parameters. */
record Execution(SqlText text, Parameters parameters) {

    /** Returns what a value's node stands for, with one element for each of a folded list. */
    List<Object> valuesAt(Node node) {
        List<Object> written = text.valuesAt(node);
        if (written.size() == 1) {
            return List.of(resolve(written.get(0)));
        }
        return written.stream().map(this::resolve).toList();
    }

    /** Returns one of the values of a node. */
    Object valueAt(Node node, int element) {
        return resolve(text.valuesAt(node).get(element));
    }

    private Object resolve(Object written) {
        return written instanceof Value.Parameter parameter ? parameters.get(parameter.index()) : written;
    }
}
