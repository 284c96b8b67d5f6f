package io.tagcache.internal.core.dependencies;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Load} that a thread reads for. A thread that has none may get a <em>stand-in</em>, which passes what it is
 * told on to the loads that the thread may be working for: the one that started it, and some of the {@link OpenLoads}.
 */
public final class CurrentLoad {
    private static final ThreadLocal<@Nullable Load> CURRENT = new InheritableThreadLocal<>() {
        @Override
        protected @Nullable Load childValue(@Nullable Load bound) {
            Load starter = Load.starterOf(bound);
            return starter == null ? null : Load.standIn(starter, List.of(starter), List.of());
        }
    };

    private CurrentLoad() {}

    /** Returns the load that is on this thread or started it. If that has ended, it is the nearest open one around it. */
    public static @Nullable Load get() {
        return Load.openOf(CURRENT.get());
    }

    /** Returns the load that a caller with no Reactor context reads for. It may be a stand-in. */
    public static @Nullable Load ofCaller() {
        return find(CURRENT.get(), false, false);
    }

    /** Does the same for a subscriber, given the load in its context. */
    public static @Nullable Load ofSubscriber(@Nullable Load inContext) {
        Load open = Load.openOf(inContext);
        return open != null ? open : find(CURRENT.get(), true, false);
    }

    /** Does the same for a near hit, which is over at once, and so needs no stand-in for loads that are unlikely now. */
    public static @Nullable Load ofHit(boolean subscriber) {
        Load bound = CURRENT.get();
        return bound == null && OpenLoads.isEmpty() ? null : find(bound, subscriber, true);
    }

    private static @Nullable Load find(@Nullable Load bound, boolean subscriber, boolean likelyOnly) {
        Load open = Load.openOf(bound);
        if (OpenLoads.isEmpty()
                || (open != null && !Objects.requireNonNull(bound).isStandIn())) {
            return open;
        }
        // A thread that one load has started may belong to a pool, and work for others too.
        if (open != null) {
            open.handedOff();
        }
        List<Load> coroutines = OpenLoads.ofCoroutine(subscriber);
        List<Load> owners = open == null
                ? coroutines
                : Stream.concat(Stream.of(open), coroutines.stream()).toList();
        List<OpenLoad> guesses = OpenLoads.guesses(subscriber, likelyOnly);
        if (!owners.isEmpty() && !guesses.isEmpty()) {
            guesses.removeIf(guess -> owners.contains(guess.load));
        }
        return owners.isEmpty() && guesses.isEmpty() ? null : Load.standIn(open, owners, guesses);
    }

    /** Runs code that belongs to a load, or to none, on a thread that has not been running it. */
    public static void runIn(@Nullable Load load, Runnable code) {
        Load outer = bind(load);
        try {
            code.run();
        } finally {
            bind(outer);
        }
    }

    /** Does the same for code that has a result. */
    public static <T extends @Nullable Object, E extends Throwable> T callIn(Load load, Load.Task<T, E> task) throws E {
        Load outer = bind(load);
        try {
            return task.run();
        } finally {
            bind(outer);
        }
    }

    /** Puts a load on this thread, and returns the one that must be put back afterwards. */
    public static @Nullable Load bind(@Nullable Load load) {
        Load outer = CURRENT.get();
        CURRENT.set(load);
        return outer;
    }
}
