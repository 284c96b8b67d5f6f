package io.tagcache;

/**
 * A cached value differs from what its method returns now, and no eviction explains that. It is thrown under {@code
 * tagcache.verify.on-stale=fail}. The message names the method, the entry's tags and age, and the path of the first field
 * that differs, never a value.
 */
public final class StaleValueException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    /**
     * Creates the exception.
     *
     * @param message what is stale, and the fix
     */
    public StaleValueException(String message) {
        super(message);
    }
}
