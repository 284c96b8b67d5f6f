package io.tagcache.internal.core.dependencies;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The open loads of asynchronous Kotlin functions. A builder such as {@code mono { }} or {@code future { }} starts its
 * coroutine with none of its caller's thread state, and has no hook to add any. So a read that is made in a coroutine, and
 * finds no load, counts toward every load that may have started that coroutine. A tag too many costs a miss, where a tag
 * too few would leave a stale value.
 */
public final class CoroutineLoads {

    /** All open loads. One load can be registered twice, so each registration has a key of its own. */
    private static final Map<Object, Load> OPEN = new ConcurrentHashMap<>();

    /** Those of them that are in no Reactor context, so that not even a subscriber can find them. */
    private static final Map<Object, Load> OF_FUTURES = new ConcurrentHashMap<>();

    /** Stays false in an application with no such function, so that its hits pay for one read of this field. */
    private static volatile boolean used;

    private CoroutineLoads() {}

    /** Registers the load of a suspend function or a publisher, until its outcome is there. */
    public static void register(Load load, CompletableFuture<?> outcome) {
        keep(load, outcome, OPEN);
    }

    /** Registers the load of a function that returns a future or a {@code Deferred}, until its outcome is there. */
    public static void registerFuture(Load load, CompletableFuture<?> outcome) {
        keep(load, outcome, OPEN);
        keep(load, outcome, OF_FUTURES);
    }

    private static void keep(Load load, CompletableFuture<?> outcome, Map<Object, Load> loads) {
        used = true;
        Object registration = new Object();
        loads.put(registration, load);
        outcome.thenRun(() -> loads.remove(registration));
    }

    /** Returns a stand-in for the loads that a caller with no load on its thread may belong to, or null. */
    static @Nullable Load forCaller() {
        return used ? standIn(OPEN) : null;
    }

    /** Does the same for a subscriber that has no load in its context either. */
    static @Nullable Load forSubscriber() {
        return used ? standIn(OF_FUTURES) : null;
    }

    private static @Nullable Load standIn(Map<Object, Load> loads) {
        return !loads.isEmpty() && isInCoroutine() ? new Load(List.copyOf(loads.values())) : null;
    }

    /** Only the stack can tell, since any thread can run a coroutine. */
    private static boolean isInCoroutine() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .anyMatch(name ->
                                name.startsWith("kotlin.coroutines.") || name.startsWith("kotlinx.coroutines.")));
    }
}
