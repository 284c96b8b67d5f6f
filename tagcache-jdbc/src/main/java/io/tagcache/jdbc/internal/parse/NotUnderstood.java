package io.tagcache.jdbc.internal.parse;

/** Thrown where a statement has syntax that is not known to be safe. Its message says why, and holds no values. */
public final class NotUnderstood extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public NotUnderstood(String reason) {
        super(reason, null, false, false);
    }

    static NotUnderstood syntax() {
        return new NotUnderstood("its syntax is not understood");
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
