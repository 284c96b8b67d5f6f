package io.tagcache.jdbc.internal.report;

import io.tagcache.jdbc.internal.rules.Plan;
import org.jspecify.annotations.Nullable;

/**
 * What made a change, as the endpoint shows it.
 *
 * @param statement its text without values
 * @param reason why it evicts more than its rows, if that is known
 */
public record Cause(String statement, @Nullable String reason) {

    public static Cause of(Plan plan) {
        return new Cause(plan.shown(), plan.problem());
    }
}
