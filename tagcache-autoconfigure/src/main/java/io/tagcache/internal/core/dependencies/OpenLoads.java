package io.tagcache.internal.core.dependencies;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;

/**
 * The loads that a thread with no load of its own may be working for. Nothing carries a load into a parallel stream, a pool
 * that is no bean, or a builder such as {@code mono { }}. What is read there counts for each load that may have caused it: a
 * tag too many costs a miss, where a tag too few would leave a stale value.
 *
 * <p>Loads are listed only if tags are derived, or if they may start coroutines. Other hits pay for one read of a field.
 */
final class OpenLoads {

    private static final boolean WEB = ClassUtils.isPresent(
            "org.springframework.web.context.request.RequestContextHolder", OpenLoads.class.getClassLoader());

    /** How many loads are followed at once. */
    private static final int MOST_LOADS = 1024;

    /** A load that is older gives up its place to a new one. It may be a publisher that never ends. */
    private static final long PLACE_KEPT_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** How many open loads began in a request, by its hash code. It spares other requests the look at each load. */
    private static final AtomicIntegerArray IN_REQUEST = new AtomicIntegerArray(4096);

    /** Oldest first. It is copied for each change, since hits read it far more often than loads begin. */
    private static volatile OpenLoad[] open = {};

    private static volatile boolean coroutinesUsed;

    /** Counts the loads that have begun or gone async. Only that, or a wait, makes one likely. */
    private static final AtomicLong ARRIVALS = new AtomicLong();

    /** A thread that has just found no likely load does not look again for this long, which is less than it takes to wake one. */
    private static final long PAUSE_NANOS = 20_000;

    private static final ThreadLocal<Look> LAST_EMPTY_LOOK = ThreadLocal.withInitial(Look::new);

    private OpenLoads() {}

    static boolean isEmpty() {
        return open.length == 0;
    }

    /** Lists a load, or returns null if there is no room to follow it, which casts doubt on its result. */
    static @Nullable OpenLoad add(Load load, @Nullable HandOffs handOffs, int maxTags) {
        OpenLoad added = new OpenLoad(load, currentRequest(), handOffs, maxTags);
        OpenLoad[] before;
        synchronized (OpenLoads.class) {
            before = open;
            OpenLoad[] more = Arrays.copyOf(before, before.length + 1);
            more[before.length] = added;
            countRequest(added, 1);
            open = more;
        }
        ARRIVALS.incrementAndGet();
        if (before.length >= MOST_LOADS && added.isFollowed()) {
            makeRoom(before, added);
        }
        return added.lostTrack ? null : added;
    }

    /** The loads that came first keep their places, so that in an overload some results are cached, which ends it. */
    private static void makeRoom(OpenLoad[] others, OpenLoad added) {
        List<OpenLoad> followed =
                Arrays.stream(others).filter(OpenLoad::isFollowed).toList();
        if (followed.size() >= MOST_LOADS) {
            OpenLoad oldest = followed.get(0);
            (added.beganAt - oldest.beganAt > PLACE_KEPT_NANOS ? oldest : added).loseTrack();
        }
    }

    static synchronized void remove(OpenLoad ended) {
        OpenLoad[] before = open;
        int index = Arrays.asList(before).indexOf(ended);
        if (index >= 0) {
            OpenLoad[] fewer = Arrays.copyOf(before, before.length - 1);
            System.arraycopy(before, index + 1, fewer, index, fewer.length - index);
            open = fewer;
            countRequest(ended, -1);
        }
    }

    /** Returns the loads that this thread can be working for, or only those for which that is likely. */
    static List<OpenLoad> guesses(boolean subscriber, boolean likelyOnly) {
        Object request = currentRequest();
        List<OpenLoad> found = List.of();
        if (request != null && IN_REQUEST.get(slotOf(request)) == 0) {
            return found;
        }
        Look last = likelyOnly && request == null && !subscriber ? LAST_EMPTY_LOOK.get() : null;
        long arrivals = ARRIVALS.get();
        long now = last == null ? 0 : System.nanoTime();
        if (last != null && last.arrivals == arrivals && now - last.at < PAUSE_NANOS) {
            return found;
        }
        Thread worker = Thread.currentThread();
        for (OpenLoad each : open) {
            if (each.isPossibleFor(worker, request)
                    && !(subscriber && each.inReactorContext)
                    && (!likelyOnly || each.isLikelyFor(worker))) {
                found = found.isEmpty() ? new ArrayList<>(2) : found;
                found.add(each);
            }
        }
        if (last != null && found.isEmpty()) {
            last.arrivals = arrivals;
            last.at = now;
        }
        return found;
    }

    static void wentAsync(OpenLoad load) {
        if (load.startsCoroutines) {
            coroutinesUsed = true;
        }
        ARRIVALS.incrementAndGet();
    }

    /** Returns the loads that may have started the coroutine that this thread is running, if it is running one. */
    static List<Load> ofCoroutine(boolean subscriber) {
        if (!coroutinesUsed) {
            return List.of();
        }
        List<Load> starters = Arrays.stream(open)
                .filter(each -> each.startsCoroutines && !(subscriber && each.inReactorContext))
                .map(each -> each.load)
                .toList();
        return starters.isEmpty() || isInCoroutine() ? starters : List.of();
    }

    /** Only the stack can tell, since any thread can run a coroutine. */
    private static boolean isInCoroutine() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .anyMatch(name ->
                                name.startsWith("kotlin.coroutines.") || name.startsWith("kotlinx.coroutines.")));
    }

    private static @Nullable Object currentRequest() {
        return WEB ? RequestContextHolder.getRequestAttributes() : null;
    }

    private static void countRequest(OpenLoad load, int change) {
        if (load.request != null) {
            IN_REQUEST.addAndGet(slotOf(load.request), change);
        }
    }

    private static int slotOf(Object request) {
        return System.identityHashCode(request) & (IN_REQUEST.length() - 1);
    }

    /** When a thread looked at the loads, and how many had arrived by then. */
    private static final class Look {
        long at;
        long arrivals;
    }
}
