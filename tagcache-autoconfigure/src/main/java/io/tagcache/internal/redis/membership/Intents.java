package io.tagcache.internal.redis.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.store.Futures;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.TagIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This node's open intents, each in a numbered slot in Redis, where {@link IntentRecovery} finds it if the node dies.
 *
 * <p>Closing an intent sends nothing. {@link #tidy} empties the slots of many in one request a moment later, and until
 * then another write of the same tags uses the slot again with no round trip. On a node that writes all the time, where that is
 * likely, the moment lasts a second.
 */
public final class Intents {

    /** Past either limit, further intents share one slot that stands for everything. */
    private static final int MOST_SLOTS = 20_000;

    private static final int MOST_CHARACTERS = 4 << 20;

    /** A node that opens this many intents between two calls of {@link #tidy} keeps closed ones for {@link #LINGER}. */
    private static final int MANY_WRITES = 8;

    private static final long LINGER = Duration.ofSeconds(1).toNanos();

    private final Map<String, Slot> slots = new HashMap<>();

    /** The slots of closed intents, in the order of their closing. */
    private final Set<Slot> idle = new LinkedHashSet<>();

    /** The numbers of the slots, and those that are being emptied. */
    private final BitSet taken = new BitSet();

    /** Free numbers under which Redis may still hold a closed intent. */
    private final BitSet stale = new BitSet();

    private int characters;
    private int opened;
    private @Nullable Membership membership;

    public Intent open(Collection<String> tags) {
        List<String> parts = tags.contains(TagIds.EVERYTHING)
                ? List.of(TagIds.EVERYTHING)
                : tags.size() == 1
                        ? List.copyOf(tags)
                        : Pipeline.chunks(tags).stream().map(KeyLayout::join).toList();
        List<Slot> used = new ArrayList<>(parts.size());
        synchronized (this) {
            parts.forEach(part -> used.add(use(part)));
            opened++;
            return new Intent(
                    used.size() == 1
                            ? used.get(0).recorded.copy()
                            : CompletableFuture.allOf(
                                    used.stream().map(slot -> slot.recorded).toArray(CompletableFuture[]::new)),
                    () -> close(used));
        }
    }

    /** Gives the tags that all nodes' slots hold, or null if they are too many to read. Some intents may have just closed. */
    public static CompletableFuture<@Nullable List<String>> inRedis(Pipeline pipeline) {
        return pipeline.run(new ScriptStep(Script.INTENDED, "").weighing(ScriptStep.MOST_TAGS))
                .<@Nullable List<String>>thenApply(reply -> reply.code() == 0 ? KeyLayout.split(reply.text()) : null);
    }

    private Slot use(String wanted) {
        boolean fits = slots.size() < MOST_SLOTS && characters + wanted.length() <= MOST_CHARACTERS;
        String tags = fits || slots.containsKey(wanted) ? wanted : TagIds.EVERYTHING;
        Slot slot = slots.get(tags);
        if (slot == null) {
            slot = new Slot(taken.nextClearBit(0), tags);
            slots.put(tags, slot);
            taken.set(slot.number);
            stale.clear(slot.number);
            characters += tags.length();
            record(slot);
        }
        slot.users++;
        idle.remove(slot);
        return slot;
    }

    private void record(Slot slot) {
        if (membership != null && membership.isInUse()) {
            slot.recorded = CompletableFuture.allOf(
                            slot.recorded, membership.intend(String.valueOf(slot.number), slot.tags))
                    .handle((recorded, error) -> error == null);
        }
    }

    private synchronized void close(List<Slot> used) {
        for (Slot slot : used) {
            if (--slot.users == 0) {
                slot.closedAt = System.nanoTime();
                idle.add(slot);
            }
        }
    }

    /** Records all intents over a link, which has replayed the kept evictions, and uses that link from now on. */
    synchronized void recordAll(Membership over) {
        membership = over;
        slots.values().forEach(this::record);
    }

    /** Empties the slots of closed intents. In an outage they stay in Redis, since their evictions may only be kept. */
    public synchronized CompletableFuture<?> tidy() {
        boolean busy = opened >= MANY_WRITES && slots.size() < MOST_SLOTS / 2 && characters < MOST_CHARACTERS / 2;
        opened = 0;
        return empty(System.nanoTime() - (busy ? LINGER : 0));
    }

    /** Empties the slots of all closed intents, however busy the node is. */
    public synchronized CompletableFuture<?> tidyAll() {
        return empty(System.nanoTime());
    }

    private CompletableFuture<?> empty(long closedBy) {
        for (Iterator<Slot> oldestFirst = idle.iterator(); oldestFirst.hasNext(); ) {
            Slot slot = oldestFirst.next();
            if (slot.closedAt - closedBy > 0) {
                break;
            }
            // A request to record it that is still on its way could otherwise overtake the one that empties it.
            if (slot.recorded.isDone()) {
                oldestFirst.remove();
                slots.remove(slot.tags);
                characters -= slot.tags.length();
                taken.clear(slot.number);
                stale.set(slot.number);
            }
        }
        Membership over = membership;
        if (stale.isEmpty() || over == null || !over.isInUse()) {
            return completedFuture(true);
        }
        BitSet emptying = (BitSet) stale.clone();
        taken.or(emptying);
        stale.clear();
        return Futures.each(
                        Pipeline.chunks(
                                emptying.stream().mapToObj(String::valueOf).toList()),
                        numbers -> over.intend(KeyLayout.join(numbers), ""))
                .handle((answers, error) -> emptied(emptying, error == null));
    }

    private synchronized boolean emptied(BitSet numbers, boolean succeeded) {
        taken.andNot(numbers);
        if (!succeeded) {
            stale.or(numbers);
        }
        return succeeded;
    }

    private static final class Slot {

        final int number;
        final String tags;
        int users;
        long closedAt;
        CompletableFuture<?> recorded = completedFuture(false);

        Slot(int number, String tags) {
            this.number = number;
            this.tags = tags;
        }
    }
}
