package io.tagcache.jdbc.internal.database;

import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.SmartDataSource;

/** Opens connections that no caller holds. It does not keep the pool of a tenant that has been removed from being collected. */
public final class Connector {

    private static final ThreadLocal<@Nullable Boolean> CONNECTING = new ThreadLocal<>();

    private final WeakReference<DataSource> source;
    private final @Nullable String user;
    private final @Nullable String password;

    Connector(DataSource source) {
        this(new WeakReference<>(source), null, null);
    }

    private Connector(WeakReference<DataSource> source, @Nullable String user, @Nullable String password) {
        this.source = source;
        this.user = user;
        this.password = password;
    }

    Connector as(String otherUser, @Nullable String otherPassword) {
        return new Connector(source, otherUser, otherPassword);
    }

    /** Returns whether this thread is opening such a connection, which a data source beneath must then not follow. */
    public static boolean isConnecting() {
        return CONNECTING.get() != null;
    }

    @Nullable
    DataSource source() {
        return source.get();
    }

    /** Takes whether the connection is to be kept for long, in which case it is not the pool's if that can be helped. */
    Connection connect(boolean forLong) throws SQLException {
        CONNECTING.set(true);
        try {
            DataSource dataSource = source.get();
            boolean beside = dataSource != null
                    && user == null
                    && isPlainHikari(dataSource)
                    && (forLong || BesideHikari.hasNoneToSpare(dataSource));
            return dataSource != null && beside ? BesideHikari.connect(dataSource) : open();
        } finally {
            CONNECTING.remove();
        }
    }

    /** A subclass may get its credentials in a way that a copy of its settings would not. */
    static boolean isPlainHikari(DataSource dataSource) {
        return dataSource.getClass().getName().equals("com.zaxxer.hikari.HikariDataSource");
    }

    private Connection open() throws SQLException {
        DataSource dataSource = source.get();
        if (dataSource instanceof SingleConnectionDataSource single && single.getUrl() != null) {
            Properties properties = new Properties();
            if (single.getConnectionProperties() != null) {
                properties.putAll(single.getConnectionProperties());
            }
            properties.compute("user", (key, own) -> single.getUsername() == null ? own : single.getUsername());
            properties.compute("password", (key, own) -> single.getPassword() == null ? own : single.getPassword());
            return DriverManager.getConnection(single.getUrl(), properties);
        } else if (dataSource == null || dataSource instanceof SmartDataSource) {
            throw new SQLException("The data source has no connection but the application's own", "08004");
        }
        return user == null ? dataSource.getConnection() : dataSource.getConnection(user, password);
    }
}
