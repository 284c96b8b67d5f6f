package io.tagcache.jdbc.internal.journal.store;

/** A table's name as the database stores it. On MySQL the schema is the database. */
public record TableName(String schema, String name) {

    @Override
    public String toString() {
        return schema + '.' + name;
    }
}
