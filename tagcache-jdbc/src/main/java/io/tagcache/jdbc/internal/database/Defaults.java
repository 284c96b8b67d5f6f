package io.tagcache.jdbc.internal.database;

import io.tagcache.jdbc.internal.rules.Setting;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a data source's connections are set up when no caller has changed them. Names are in lower case. */
public record Defaults(int isolation, String schema, String catalog, String user) {

    /** Stands for those that have not been read yet. */
    public static final Defaults UNKNOWN = new Defaults(Connection.TRANSACTION_REPEATABLE_READ, "", "", "");

    static Defaults of(Connection connection) throws SQLException {
        // ShardingSphere reports READ UNCOMMITTED until something, such as this, has made it take a real connection.
        String user = connection.getMetaData().getUserName();
        return new Defaults(
                connection.getTransactionIsolation(),
                plain(schemaOf(connection)),
                plain(connection.getCatalog()),
                plain(user));
    }

    /** Narayana's connections refuse the question. Every schema that is set then counts as a scope. */
    private static @Nullable String schemaOf(Connection connection) {
        try {
            return connection.getSchema();
        } catch (SQLException unsupported) {
            return null;
        }
    }

    /** Returns whether a setting with this value is as it was at first, as after Flyway or a tenant's request restores it. */
    public boolean isDefault(String setting, String written) {
        String value = plain(written);
        return switch (setting) {
            case Setting.SCHEMA -> value.equals(schema) || value.equals("$user," + schema);
            case Setting.CATALOG -> value.equals(catalog);
            case Setting.ROLE -> value.equals(user) || value.equals("none");
            default -> false;
        };
    }

    private static String plain(@Nullable String name) {
        return name == null ? "" : name.replaceAll("[\"'`\\s]", "").toLowerCase(Locale.ROOT);
    }
}
