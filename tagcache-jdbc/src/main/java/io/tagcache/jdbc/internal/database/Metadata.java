package io.tagcache.jdbc.internal.database;

import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.internal.rules.Plans;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one database between two changes to its schema.
 *
 * @param catalogue null if it has not been read, or is being read again
 * @param plans its statements, as understood with that catalogue
 * @param outdated whether some node may have run DDL since before the catalogue was read
 * @param problem why the catalogue is missing or lacks a name, once another attempt has not helped
 */
public record Metadata(
        @Nullable Catalogue catalogue,
        Plans plans,
        BooleanSupplier outdated,
        @Nullable String problem) {

    public boolean isKnown() {
        return catalogue != null;
    }

    public boolean isOutdated() {
        return outdated.getAsBoolean();
    }

    Metadata with(@Nullable String cause) {
        return new Metadata(catalogue, plans, outdated, cause);
    }
}
