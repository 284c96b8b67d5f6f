package io.tagcache.codec;

/** An argument cannot make a reliable key. The message names the type or field and the fix, never the value. */
public final class UnreliableKeyException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    UnreliableKeyException(String problem) {
        super("Cannot make a cache key: " + problem
                + ". Name the key with the key attribute, from ids or other plain values.");
    }
}
