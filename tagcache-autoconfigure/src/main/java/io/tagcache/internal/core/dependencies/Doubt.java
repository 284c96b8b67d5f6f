package io.tagcache.internal.core.dependencies;

/**
 * A reason why no eviction could keep a load's result right. Unless the method has the setting that excuses it, the result
 * is not cached, and neither is anything that is built from it.
 *
 * @param cause what the method did, as a sentence that starts with "It"; empty if nothing is to be logged
 * @param fix what the user can do about it, as a sentence
 * @param excuse the setting that lets the result be cached all the same
 * @param inherited false if the enclosing loads have seen for themselves what this one could not
 */
public record Doubt(String cause, String fix, Excuse excuse, boolean inherited) {

    /** A doubt that passes, such as a rollback, and so is counted but not logged. */
    public static final Doubt QUIET = new Doubt("", "", Excuse.NOTHING);

    /** Makes a doubt that the enclosing loads inherit. */
    public Doubt(String cause, String fix, Excuse excuse) {
        this(cause, fix, excuse, true);
    }

    public boolean isQuiet() {
        return cause.isEmpty();
    }

    /** Returns whether the two have the same consequences, so that a load need keep only one. */
    boolean isLike(Doubt other) {
        return excuse == other.excuse && inherited == other.inherited && isQuiet() == other.isQuiet();
    }

    /** What a user can say to have a result cached in spite of a doubt. */
    public enum Excuse {
        NOTHING,
        /** A {@code ttl} on the method or its cache, or {@code derived = false}, which leaves the tags to the user. */
        TTL,
        /** {@code scoped = false}: the value is the same for everyone. */
        UNSCOPED
    }
}
