package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.AmbientPart;
import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.aspect.expression.TagLimits;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.evicting.PlannedEviction;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Runs a method with {@code @EvictTags}. Whatever else fails, every tag that can be known is evicted. */
public final class EvictTagsInterceptor implements MethodInterceptor {

    private final String method;
    private final ReturnAdapter adapter;
    private final List<EvictTagsRule> rules;
    private final List<AmbientPart> ambientParts;
    private final ProblemLog problems;
    private final SingletonSupplier<DefaultTagCacheManager> manager;

    /** Takes the method's name for messages, and asks for the manager at the first call. */
    public EvictTagsInterceptor(
            String method, ReturnAdapter adapter, List<EvictTagsRule> rules, Supplier<DefaultTagCacheManager> manager) {
        this.method = method;
        this.adapter = adapter;
        this.rules = rules;
        this.ambientParts = rules.stream()
                .flatMap(rule -> rule.tags().ambientParts().stream())
                .distinct()
                .toList();
        this.problems = new ProblemLog(method, null);
        this.manager = SingletonSupplier.of(manager);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ExpressionRoot root = new ExpressionRoot(
                        Objects.requireNonNull(invocation.getThis()),
                        invocation.getMethod(),
                        invocation.getArguments(),
                        List.of())
                .capturing(ambientParts);
        List<EvictTagsRule.Reading> before =
                rules.stream().map(rule -> rule.read(root)).toList();
        for (EvictTagsRule.Reading reading : before) {
            for (RuntimeException failure : reading.failures()) {
                if (reading.applies() && failure.getCause() instanceof TagLimits.ExceededException) {
                    throw new IllegalArgumentException(
                            method + " has not run, since it could not evict. " + failure.getMessage());
                }
            }
        }
        return adapter.run(new Eviction(invocation, root, before), manager.obtain());
    }

    /** One call. */
    private final class Eviction implements AnnotatedCall {

        private final MethodInvocation invocation;
        private final ExpressionRoot root;
        private final List<EvictTagsRule.Reading> before;

        Eviction(MethodInvocation invocation, ExpressionRoot root, List<EvictTagsRule.Reading> before) {
            this.invocation = invocation;
            this.root = root;
            this.before = before;
        }

        @Override
        public MethodInvocation invocation() {
            return invocation;
        }

        @Override
        public boolean dependsOnCaller() {
            return !ambientParts.isEmpty();
        }

        @Override
        public AnnotatedCall forSubscriber() {
            return new Eviction(invocation, root.updating(ambientParts), before);
        }

        @Override
        public boolean caches() {
            return false;
        }

        @Override
        public boolean evicts() {
            return true;
        }

        @Override
        public boolean usesResult() {
            return rules.stream().anyMatch(EvictTagsRule::usesResult);
        }

        @Override
        public CompletableFuture<Outcome> run(CallContext call, MethodBody body) {
            return manager.obtain().evictor().underIntent(this::plan, call, () -> writeAndEvict(call, body));
        }

        private PlannedEviction plan() {
            List<String> known = new ArrayList<>();
            boolean complete = true;
            for (EvictTagsRule.Reading reading : before) {
                if (reading.applies()) {
                    known.addAll(TagIds.ofTags(reading.tags()));
                    complete &= reading.complete();
                }
            }
            return new PlannedEviction(known, complete ? List.of() : List.of(TagIds.EVERYTHING), adapter.isBlocking());
        }

        private CompletableFuture<Outcome> writeAndEvict(CallContext call, MethodBody body) {
            return call.resumeAfterMethod(body.call(invocation, call.enclosingLoad()))
                    .thenCompose(outcome -> {
                        // An async result may complete on any thread, where the tenant is another or none.
                        ExpressionRoot ended = adapter.isBlocking() ? root.updating(ambientParts) : root;
                        Set<String> tags = new LinkedHashSet<>();
                        List<RuntimeException> failures = new ArrayList<>();
                        for (int i = 0; i < rules.size(); i++) {
                            rules.get(i).collect(before.get(i), ended, outcome, tags, failures, problems);
                        }
                        return manager.obtain()
                                .evictTags(tags, call)
                                .thenApply(evicted -> reporting(failures, outcome));
                    });
        }

        /**
         * A tag that is lost fails the call, since entries may now be stale, but does not hide the method's own
         * failure.
         */
        private Outcome reporting(List<RuntimeException> failures, Outcome outcome) {
            if (failures.isEmpty()) {
                return outcome;
            }
            RuntimeException lost = new IllegalStateException(
                    method + " has run, but may not have evicted all that it should. "
                            + failures.get(0).getMessage(),
                    failures.get(0));
            Throwable error = outcome.error();
            if (error == null) {
                return Outcome.failed(lost);
            }
            error.addSuppressed(lost);
            return outcome;
        }
    }
}
