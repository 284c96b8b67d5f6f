package io.tagcache.jdbc.internal.proxy;

import io.tagcache.jdbc.internal.rules.Read;
import io.tagcache.jdbc.internal.session.StatementTracker;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows a query's rows to the {@link Read} that takes tags from them, and follows writes through a result. */
final class ResultSetProxy extends JdbcProxy<ResultSet> {

    private static final Set<String> ALWAYS_HANDLED =
            Set.of("updateRow insertRow deleteRow getStatement getBlob getClob getNClob unwrap equals".split(" "));
    private static final Set<String> MOVES =
            Set.of("close next previous first last beforeFirst afterLast absolute relative".split(" "));

    private static final ProxyClass PLAIN =
            new ProxyClass(ResultSet.class, method -> ALWAYS_HANDLED.contains(method.getName()));
    private static final ProxyClass WITH_MOVES = new ProxyClass(
            ResultSet.class, method -> ALWAYS_HANDLED.contains(method.getName()) || MOVES.contains(method.getName()));

    final ResultSet proxy;

    private final Object statement;
    private final StatementTracker tracker;
    private @Nullable Read read;

    /** Takes the read that wants the rows, if there is one. */
    ResultSetProxy(ResultSet target, Object statement, StatementTracker tracker, @Nullable Read read) {
        super(target);
        this.statement = statement;
        this.tracker = tracker;
        this.read = read;
        this.proxy = (ResultSet) (read != null || tracker.isStillWriting() ? WITH_MOVES : PLAIN).newProxy(target, this);
    }

    @Override
    @Nullable
    Object handle(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "next" -> next();
            case "updateRow", "insertRow", "deleteRow" -> tracker.changeRow(() -> pass(method, arguments));
            case "getStatement" -> statement;
            case "getBlob", "getClob", "getNClob" -> LargeObjectProxy.of(pass(method, arguments), tracker);
            default -> {
                // After any other move, rows may be skipped or seen twice.
                leaveRead(method.getName().equals("close") ? Read::stop : Read::lose);
                yield pass(method, arguments);
            }
        };
    }

    private boolean next() throws Throwable {
        boolean found = target.next();
        Read reading = read;
        if (!found) {
            leaveRead(Read::end);
            tracker.resultEnded();
        } else if (reading != null) {
            synchronized (reading) {
                reading.row(target);
            }
        }
        return found;
    }

    void stopReading() {
        leaveRead(Read::stop);
    }

    /** A load that runs on another thread may take the read's tags at any time. */
    private void leaveRead(Consumer<Read> how) {
        Read reading = read;
        read = null;
        if (reading != null) {
            synchronized (reading) {
                how.accept(reading);
            }
        }
    }

    /** A driver's result set is unwrapped to read its own types. */
    @Override
    @Nullable
    Object unwrapped(@Nullable Object driversOwn, Class<?> wanted) {
        leaveRead(Read::lose);
        return driversOwn;
    }
}
