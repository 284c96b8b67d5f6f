package io.tagcache.internal.startup;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;

/** A set-up or an annotation that is wrong or ambiguous, and what to do about it. */
public final class StartupException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String description;
    private final String action;

    public StartupException(String description, String action) {
        super(description + " " + action);
        this.description = description;
        this.action = action;
    }

    public static StartupException ofProperty(String property, @Nullable Origin origin, String problem, String action) {
        String where = origin == null ? "" : " Origin: " + origin + ".";
        return new StartupException("Property '" + property + "' " + problem + "." + where, action);
    }

    public String description() {
        return description;
    }

    public String action() {
        return action;
    }
}
