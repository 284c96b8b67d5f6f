package io.tagcache.jdbc.internal.catalogue;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An immutable snapshot of one database's tables and routines, as one user sees them. Two are equal if nothing that
 * matters to tags differs.
 *
 * @param dialect the database's family; {@link Dialect#OTHER} if its catalogue cannot be read
 * @param backslashEscapes whether a backslash in a plain string escapes the next character
 * @param tables the tables and views, by name in lower case
 * @param routines the functions and procedures, by name in lower case
 * @param warnings what the user may not see, with the right to grant; it is treated coarsely
 */
public record Catalogue(
        Dialect dialect,
        boolean backslashEscapes,
        Map<String, Table> tables,
        Map<String, Set<Routine>> routines,
        List<String> warnings) {

    /** The classes of SQL states that say that a query will never work here: unsupported, or wrong or forbidden. */
    private static final Pattern LASTING_FAILURE = Pattern.compile("(0A|3F|42).*");

    /**
     * Reads the catalogue in a few queries, whatever the number of tables.
     *
     * @param connection one that no transaction of the application is using
     * @throws SQLException if the failure may pass; a lasting one gives a {@linkplain #isCoarse coarse} catalogue
     */
    public static Catalogue read(Connection connection) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        String product = database.getDatabaseProductName();
        if (database.getClass().getName().contains(".shardingsphere.")) {
            return coarse("ShardingSphere does not show the tables behind it");
        }
        try {
            Drafts drafts = new Drafts(connection);
            return switch (product.toLowerCase(Locale.ROOT)) {
                case "postgresql" -> new PostgresqlReader(drafts).read();
                case "mysql", "mariadb" -> new MysqlReader(drafts).read();
                case "h2" -> new H2Reader(drafts).read();
                default -> coarse("The catalogue of " + product + " is not understood");
            };
        } catch (SQLException e) {
            if (!LASTING_FAILURE.matcher(String.valueOf(e.getSQLState())).matches()) {
                throw e;
            }
            return coarse("The catalogue of " + product + " cannot be read (" + e.getMessage() + ")");
        }
    }

    static Catalogue coarse(String cause) {
        String warning = cause + ", so every write evicts every value with derived tags.";
        return new Catalogue(Dialect.OTHER, false, Map.of(), Map.of(), List.of(warning));
    }

    /** Returns whether nothing is known of the tables, so that any write may change any query's result. */
    public boolean isCoarse() {
        return dialect == Dialect.OTHER;
    }

    /** Returns the table or view with a name in lower case. */
    public @Nullable Table table(String name) {
        return tables.get(name);
    }

    @Override
    public String toString() {
        return dialect + " with " + tables.size() + " tables";
    }
}
