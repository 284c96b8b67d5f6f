package io.tagcache.internal.startup;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports a {@link StartupException}, ahead of Boot's analyzer for the binding failure that wraps it. */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class StartupFailureAnalyzer extends AbstractFailureAnalyzer<StartupException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, StartupException cause) {
        return new FailureAnalysis(cause.description(), cause.action(), cause);
    }
}
