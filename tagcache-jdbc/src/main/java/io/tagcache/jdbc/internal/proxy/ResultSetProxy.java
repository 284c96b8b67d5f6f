package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.tags.ConnectionTracker;
import io.tagcache.jdbc.internal.tags.Lookup;
import io.tagcache.jdbc.internal.tags.SqlText;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts the rows of a read by key, and follows the writes of an updatable result set. */
final class ResultSetProxy extends JdbcProxy<ResultSet> {

    final ResultSet proxy;

    private final Object statement;
    private final ConnectionTracker tracker;
    private final @Nullable SqlText query;
    private List<Lookup> lookups;
    private int rows;

    ResultSetProxy(
            ResultSet target,
            Object statement,
            ConnectionTracker tracker,
            @Nullable SqlText query,
            List<Lookup> lookups) {
        super(target);
        this.statement = statement;
        this.tracker = tracker;
        this.query = query;
        this.lookups = lookups;
        this.proxy = proxyAs(ResultSet.class);
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "next" -> next();
            case "previous", "first", "beforeFirst", "absolute", "relative" -> {
                // From here on a row may be seen twice.
                lookups = List.of();
                yield pass(method, arguments);
            }
            case "updateRow", "insertRow", "deleteRow" ->
                query == null ? pass(method, arguments) : tracker.changeRow(query, () -> pass(method, arguments));
            case "getStatement" -> statement;
            default -> pass(method, arguments);
        };
    }

    private boolean next() throws Throwable {
        boolean found = target.next();
        if (found) {
            rows++;
            for (int i = 0; i < lookups.size(); i++) {
                lookups.get(i).sawRows(rows);
            }
        }
        return found;
    }

    /** A driver's result set is unwrapped to read its own types. */
    @Override
    void unwrappedAs(Class<?> type) {}
}
