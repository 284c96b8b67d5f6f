package io.tagcache.jdbc.testing;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Sits between a pool and the real driver, and notes each statement and each look-up of metadata. */
public final class Wiretap extends DriverManagerDataSource {

    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile Predicate<String> timesOut = text -> false;

    /** Its text is a statement, or the name of a method of {@link DatabaseMetaData}. */
    public record Request(Thread thread, String text) {}

    public Wiretap(String url) {
        super(url);
    }

    public HikariDataSource pool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(this);
        pool.setMaximumPoolSize(4);
        return pool;
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    public List<String> sentBy(Thread thread) {
        return requests.stream()
                .filter(request -> request.thread().equals(thread))
                .map(Request::text)
                .toList();
    }

    public void forget() {
        requests.clear();
    }

    /** Fails the requests that match, as a lock timeout does. */
    public void timeOut(Predicate<String> matcher) {
        timesOut = matcher;
    }

    @Override
    public Connection getConnection() throws SQLException {
        return (Connection) tapped(super.getConnection(), Connection.class, null);
    }

    private Object tapped(Object target, Class<?> type, String prepared) {
        return Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    String sql = arguments != null && arguments[0] instanceof String text ? text : prepared;
                    Class<?> returned = method.getReturnType();
                    if (method.getName().startsWith("execute")) {
                        note(sql == null ? "a batch" : sql);
                    } else if (type == DatabaseMetaData.class && returned == ResultSet.class) {
                        note(method.getName());
                    }
                    try {
                        Object result = method.invoke(target, arguments);
                        boolean sendsMore =
                                returned == DatabaseMetaData.class || Statement.class.isAssignableFrom(returned);
                        return sendsMore ? tapped(result, returned, sql) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private void note(String text) throws SQLException {
        requests.add(new Request(Thread.currentThread(), text));
        if (timesOut.test(text)) {
            throw new SQLTimeoutException("Lock wait timeout exceeded", "HYT00", 1205);
        }
    }
}
