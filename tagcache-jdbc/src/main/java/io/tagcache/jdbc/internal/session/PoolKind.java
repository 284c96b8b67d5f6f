package io.tagcache.jdbc.internal.session;

import java.util.Map;
import javax.sql.DataSource;

/** What a data source does with a connection that is given back to it. */
public enum PoolKind {
    /** It keeps the connection, and rolls back what was left open. */
    ROLLS_BACK,
    /** It keeps the connection, and may give it out again in the same transaction. */
    KEEPS_TRANSACTION,
    UNKNOWN;

    private static final Map<String, PoolKind> BY_CLASS = Map.of(
            "com.zaxxer.hikari.HikariDataSource", ROLLS_BACK,
            "com.alibaba.druid.pool.DruidDataSource", ROLLS_BACK,
            "org.apache.tomcat.jdbc.pool.DataSourceProxy", KEEPS_TRANSACTION,
            "org.apache.commons.dbcp2.BasicDataSource", KEEPS_TRANSACTION);

    public static PoolKind of(DataSource dataSource) {
        for (Class<?> type = dataSource.getClass(); type != null; type = type.getSuperclass()) {
            PoolKind known = BY_CLASS.get(type.getName());
            if (known != null) {
                return known;
            }
        }
        return UNKNOWN;
    }
}
