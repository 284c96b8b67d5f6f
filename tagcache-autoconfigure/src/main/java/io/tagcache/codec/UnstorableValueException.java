package io.tagcache.codec;

/** A value cannot be cached. The message names the class or field and the fix, never the value. */
public final class UnstorableValueException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    public UnstorableValueException(String message) {
        super(message);
    }

    UnstorableValueException(Class<?> type, Refusal refusal) {
        super("Cannot cache a " + type.getTypeName() + ": " + refusal.problem() + ". " + refusal.fix() + ".");
    }
}
