package io.tagcache.jdbc.internal.parse;

/** What can stand where a value does, besides a literal {@link String}, {@link Number} or {@link Boolean}. */
public sealed interface Value {

    /** A JDBC parameter, by its index. */
    record Parameter(int index) implements Value {}

    /** A value that is no object of Java. */
    enum Special implements Value {
        NULL,
        /** A value that cannot be told, or that the database may take differently. */
        UNCERTAIN
    }
}
