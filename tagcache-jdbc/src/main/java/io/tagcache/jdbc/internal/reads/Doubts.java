package io.tagcache.jdbc.internal.reads;

import io.tagcache.internal.core.dependencies.Doubt;
import io.tagcache.internal.core.dependencies.Doubt.Excuse;
import io.tagcache.jdbc.internal.database.Metadata;
import io.tagcache.jdbc.internal.rules.Doubt.Kind;
import io.tagcache.jdbc.internal.rules.Plan;
import org.jspecify.annotations.Nullable;

/** The reasons why a load that ran some SQL is not cached, with what its author can do about each. */
final class Doubts {

    static final Doubt WROTE = new Doubt(
            "It wrote to the database, so its result may hold what no query read.",
            "Move the write out of the cached method, or set derived = false and name its tags.",
            Excuse.TTL);

    private static final String NAME_TAGS = "set derived = false and name its tags.";

    private Doubts() {}

    /** Returns the doubt about a query, if there is one. */
    static @Nullable Doubt about(Plan query, Metadata metadata, boolean readsUncommitted) {
        if (query.locks() && !query.writes()) {
            return new Doubt(
                    "It took a lock, which a hit would not: " + query.shown() + ".",
                    "Take the lock in a method that is not cached.",
                    Excuse.NOTHING);
        } else if (readsUncommitted) {
            return new Doubt(
                    "It read at the isolation level READ UNCOMMITTED, and so may have seen what is then rolled back.",
                    "Read at READ COMMITTED or a higher level.",
                    Excuse.NOTHING);
        }
        var found = query.doubt();
        if (!metadata.isKnown() || query.namesUnknown()) {
            // Until the metadata has been read again, this is most likely no fault of the method's.
            if (metadata.problem() == null) {
                return found != null && found.kind() == Kind.UNCOMMITTED ? Doubt.QUIET : null;
            } else if (!metadata.isKnown()) {
                return new Doubt(
                        "Its SQL is not understood, because " + metadata.problem() + ".",
                        "Let that data source open one more connection, or " + NAME_TAGS,
                        Excuse.TTL);
            }
        }
        if (found == null) {
            return null;
        }
        String cause = "Its SQL cannot be followed (" + found.reason() + "): " + query.shown() + ".";
        return switch (found.kind()) {
            case CLOCK ->
                new Doubt(cause, "Give it a ttl, which is how old its result may be, or pass it the time.", Excuse.TTL);
            case UNCOMMITTED -> new Doubt(cause, "Read only what is committed.", Excuse.NOTHING);
            case OTHER ->
                new Doubt(cause, "Give it a ttl, which is how old its result may be, or " + NAME_TAGS, Excuse.TTL);
        };
    }

    /** Returns the same doubt for a load that the query may not have been run for. */
    static Doubt onAnotherThread(Doubt doubt) {
        return doubt.isQuiet()
                ? doubt
                : new Doubt(
                        "It was waiting for another thread, whose SQL counts as its own. " + doubt.cause(),
                        doubt.fix(),
                        doubt.excuse());
    }
}
