package io.tagcache.jdbc.internal.database;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;

/** Opens a connection with all the settings of a Hikari pool, but outside it. It is loaded only where there is such a pool. */
final class BesideHikari {

    private BesideHikari() {}

    /** An embedded database may be private to its one connection, so this is true only of servers. */
    static boolean hasNoneToSpare(DataSource source) {
        HikariDataSource pool = (HikariDataSource) source;
        HikariPoolMXBean state = pool.getHikariPoolMXBean();
        return !pool.isClosed()
                && String.valueOf(pool.getJdbcUrl()).matches("jdbc:(postgresql|mariadb|mysql):.*")
                && Math.max(1, state == null ? 0 : state.getActiveConnections()) >= pool.getMaximumPoolSize();
    }

    /** Returns the one connection of a copy of the pool, which closes with it. */
    static Connection connect(DataSource source) throws SQLException {
        HikariDataSource copy = new HikariDataSource();
        ((HikariDataSource) source).copyStateTo(copy);
        copy.setPoolName("tagcache");
        copy.setMaximumPoolSize(1);
        copy.setMinimumIdle(1);
        copy.setLeakDetectionThreshold(0);
        copy.setReadOnly(false);
        copy.setRegisterMbeans(false);
        // Hikari refuses either setter while the other's value is set.
        if (copy.getMetricRegistry() != null) {
            copy.setMetricRegistry(null);
        } else {
            copy.setMetricsTrackerFactory(null);
        }
        copy.setHealthCheckRegistry(null);
        ProxyFactory proxy = new ProxyFactory(Connection.class, (MethodInterceptor) call -> {
            try {
                return call.proceed();
            } finally {
                if (call.getMethod().getName().equals("close")) {
                    copy.close();
                }
            }
        });
        try {
            proxy.setTarget(copy.getConnection());
        } catch (SQLException | RuntimeException e) {
            copy.close();
            throw e;
        }
        return (Connection) proxy.getProxy();
    }
}
