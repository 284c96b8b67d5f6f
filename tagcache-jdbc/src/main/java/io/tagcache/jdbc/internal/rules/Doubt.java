package io.tagcache.jdbc.internal.rules;

/**
 * Why no tag can tell when a query's result changes.
 *
 * @param kind whether a time to live can make up for it
 * @param reason a phrase for a warning, such as "it calls now()"
 */
public record Doubt(Kind kind, String reason) {

    /** What the result depends on, from the mildest to the gravest. */
    public enum Kind {
        /** The time, or chance. */
        CLOCK,
        OTHER,
        /** Rows that may be rolled back. Nothing makes up for that. */
        UNCOMMITTED
    }
}
