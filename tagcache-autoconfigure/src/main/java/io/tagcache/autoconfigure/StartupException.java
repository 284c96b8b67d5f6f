package io.tagcache.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;

/** A set-up that is wrong or ambiguous, and what to do about it. */
final class StartupException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String description;
    private final String action;

    StartupException(String description, String action) {
        super(description + " " + action);
        this.description = description;
        this.action = action;
    }

    static StartupException ofProperty(String property, @Nullable Origin origin, String problem, String action) {
        String where = origin == null ? "" : " Origin: " + origin + ".";
        return new StartupException("Property '" + property + "' " + problem + "." + where, action);
    }

    String description() {
        return description;
    }

    String action() {
        return action;
    }
}
