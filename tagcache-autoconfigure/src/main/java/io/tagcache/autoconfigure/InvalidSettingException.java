package io.tagcache.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;

/** A {@code tagcache.*} property that is unknown, or whose value is bad or ambiguous. */
final class InvalidSettingException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String description;
    private final String action;

    InvalidSettingException(String property, @Nullable Origin origin, String problem, String action) {
        this.description =
                "Property '" + property + "' " + problem + "." + (origin == null ? "" : " Origin: " + origin + ".");
        this.action = action;
    }

    String description() {
        return description;
    }

    String action() {
        return action;
    }

    @Override
    public String getMessage() {
        return description + " " + action;
    }
}
