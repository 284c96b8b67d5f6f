package io.tagcache.internal.core.entries;

/** Why a method's result, or a value that was put, did not become an entry. The names are those of a meter's labels. */
public enum NotStored {
    /** The annotation's {@code condition} was false. */
    CONDITION,

    /** The arguments gave no reliable key. */
    UNRELIABLE_KEY,

    /** The method threw. */
    EXCEPTION,

    /** The annotation's {@code unless} was true. */
    UNLESS,

    /** The value was null, and the cache takes no nulls. */
    NULL_VALUE,

    /** A tag needs the result and there was none, so nothing could have evicted the entry. */
    NO_RESULT_FOR_TAGS,

    /** A tag's expression failed. */
    TAG_FAILED,

    /** The value cannot be encoded, or is past a limit. */
    UNSTORABLE,

    /** The method read an entry in a scope that its own key lacks. */
    SCOPE,

    /** The method read something that must not be shared, or ran where it lacked its caller's thread state. */
    UNSAFE_LOAD,

    /** The age of the data that the method read is not known. */
    UNKNOWN_AGE,

    /** Its transaction was rolled back, evicted it, or had staged too much. */
    TRANSACTION,

    /** Its key or one of its tags was evicted during the load. */
    EVICTED_WHILE_LOADING,

    /** Redis was unreachable or full. */
    REDIS_UNAVAILABLE
}
