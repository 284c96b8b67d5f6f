package io.tagcache.internal.core.dependencies;

import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of the {@link OpenLoads}, with the evidence that another thread is working for it. */
final class OpenLoad {

    /** How many tags a load takes from threads that may well be unrelated, which bounds what a busy node costs it. */
    private static final int MOST_GUESSED_TAGS = 5000;

    private static final Doubt LOST_TRACK = new Doubt(
            "It ran beside too many other methods, or while other threads read too many cached values, to tell what was read for it.",
            "Give it a ttl, which then bounds the age of what it may have read on threads that are not followed.",
            Doubt.Excuse.TTL);

    /** A thread that is parked on one of these waits for the cache, a lock or a pool's connection, and not for a task. */
    private static final ClassValue<Boolean> IS_RESOURCE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> blocker) {
            return Stream.of(
                            "io.tagcache.internal.",
                            "java.util.concurrent.locks.Reentrant",
                            "java.util.concurrent.locks.StampedLock",
                            "java.util.concurrent.SynchronousQueue",
                            "java.util.concurrent.LinkedTransferQueue")
                    .anyMatch(blocker.getName()::startsWith);
        }
    };

    final Load load;
    final Thread thread = Thread.currentThread();

    /** By {@link System#nanoTime()}. */
    final long beganAt = System.nanoTime();

    /** The web request in which the load began, if any. */
    final @Nullable Object request;

    /** Null if tags are not derived, so that only coroutines count for the load. */
    final @Nullable HandOffs handOffs;

    /** Whether the method may return before its result is there. */
    volatile boolean async;

    /** Whether the subscribers that work for the load find it in their context. */
    volatile boolean inReactorContext;

    volatile boolean startsCoroutines;
    volatile boolean waitsForResource;

    /** Whether the load takes no more guesses. */
    volatile boolean lostTrack;

    private final boolean handsOff;
    private final AtomicInteger room;

    OpenLoad(Load load, @Nullable Object request, @Nullable HandOffs handOffs, int maxTags) {
        this.load = load;
        this.request = request;
        this.handOffs = handOffs;
        this.handsOff = handOffs != null && handOffs.expectedOfNextLoad();
        this.room = new AtomicInteger(Math.min(MOST_GUESSED_TAGS, maxTags / 2));
    }

    /** Returns whether a thread that serves this web request, or none, can be working for the load. */
    @SuppressWarnings("ReferenceEquality")
    boolean isPossibleFor(Thread worker, @Nullable Object served) {
        return isFollowed() && (served == null || served == request) && (async || worker != thread);
    }

    /** Returns whether what threads without a load read can count for this one. */
    boolean isFollowed() {
        return handOffs != null && !lostTrack;
    }

    boolean isLikelyFor(Thread worker) {
        Object blocker = blocker();
        if (blocker instanceof Future && handOffs != null) {
            handOffs.seen();
        }
        return async
                || handsOff
                || worker instanceof ForkJoinWorkerThread
                || (blocker != null && !IS_RESOURCE.get(blocker.getClass()));
    }

    /**
     * Returns what the method is waiting for, if anything. The load is looked at again afterwards, because its thread may
     * have gone on meanwhile to wait for a connection, or for something that is no part of the load.
     */
    private @Nullable Object blocker() {
        Object blocker = waitsForResource ? null : LockSupport.getBlocker(thread);
        return waitsForResource || load.hasEnded() ? null : blocker;
    }

    boolean takesFrom(Thread worker) {
        return !lostTrack && isLikelyFor(worker);
    }

    /** Counts the new tags that the load has taken from a thread. A parallel stream may bring any number. */
    void took(int tags, Thread worker) {
        if (tags > 0 && !(worker instanceof ForkJoinWorkerThread) && room.addAndGet(-tags) < 0) {
            loseTrack();
        }
    }

    /**
     * Stops the guesses. The tag that any write evicts stands for the SQL that the load will miss. Nothing can stand for the
     * named tags, so its result is in doubt.
     */
    void loseTrack() {
        load.doubt(LOST_TRACK);
        TagSource.Reads reads = load.reads();
        if (reads != null) {
            reads.addUnseen();
        }
        lostTrack = true;
        if (!startsCoroutines) {
            OpenLoads.remove(this);
        }
    }
}
