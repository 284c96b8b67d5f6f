package io.tagcache.jdbc.internal.rules;

import org.jspecify.annotations.Nullable;

/**
 * A change to a connection that may change what its later queries see.
 *
 * @param name the setting's name in lower case, or one of the constants
 * @param value its new value, or null for a reset
 * @param local whether it ends with the transaction
 */
public record Setting(String name, @Nullable String value, boolean local) {

    /** The isolation level. Its values are as in SQL, in lower case: {@code read committed}. */
    public static final String ISOLATION = "transaction_isolation";

    public static final String ROLE = "role";
    public static final String SCHEMA = "search_path";
    public static final String CATALOG = "database";

    /** The name in a reset of every setting. */
    public static final String ALL = "*";

    /** The value of a setting whose value cannot be told. */
    static final String UNKNOWN = "\0unknown";

    /** Returns false if the value cannot be told, so that nothing that is read under it may be shared. */
    public boolean isKnown() {
        return !UNKNOWN.equals(value);
    }

    @Override
    public String toString() {
        return name;
    }
}
