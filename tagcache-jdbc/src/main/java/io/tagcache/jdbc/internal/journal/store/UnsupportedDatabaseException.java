package io.tagcache.jdbc.internal.journal.store;

/** The journal was asked for on a database that cannot have one. */
public final class UnsupportedDatabaseException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    UnsupportedDatabaseException(String found) {
        super("The journal needs a schema on PostgreSQL 14, MariaDB 10.6, MySQL 8.0.29 or a later version, but " + found
                + ".");
    }
}
