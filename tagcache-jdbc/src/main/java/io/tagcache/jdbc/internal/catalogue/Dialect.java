package io.tagcache.jdbc.internal.catalogue;

/** The families of database whose SQL and catalogues are understood. */
public enum Dialect {
    POSTGRESQL,
    /** MySQL and MariaDB. */
    MYSQL,
    H2,
    OTHER;

    /** Returns whether a schema holds the database's own tables, given its name in lower case. */
    public boolean isSystemSchema(String name) {
        return name.equals("information_schema")
                || switch (this) {
                    case POSTGRESQL, H2 -> name.equals("pg_catalog") || name.equals("pg_toast");
                    case MYSQL -> name.equals("mysql") || name.equals("performance_schema") || name.equals("sys");
                    case OTHER -> false;
                };
    }

    /** Returns an identifier in quotes. */
    public String quote(String identifier) {
        String quote = this == MYSQL ? "`" : "\"";
        return quote + identifier.replace(quote, quote + quote) + quote;
    }
}
