package io.tagcache.internal.core.loading;

import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.loading.KeyLookup.State;
import java.util.ArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One wanted value on its way through a {@link ReadFlow}. It looks under the value's keys in order, until one hits. */
final class ValueLookup {

    /** The value's position in its request. */
    final int index;

    final ReadRequest.Wanted wanted;

    /** The lookups so far. Each but the last has ended with a miss. */
    final ArrayList<KeyLookup> lookups = new ArrayList<>(1);

    private @Nullable KeyLookup last;

    @Nullable
    Object value = CacheCore.MISS;

    /** Whether the flow has acted on how its lookups ended. */
    boolean settled;

    ValueLookup(int index, ReadRequest.Wanted wanted) {
        this.index = index;
        this.wanted = wanted;
    }

    /** Returns the lookup that decides the value, or null if it has no key. It moves on as far as it can at once. */
    @Nullable
    KeyLookup advance(ReadFlow flow) {
        KeyLookup current = last();
        if (current != null && current.hasWaitedEnough()) {
            current.receive();
        }
        while (lookups.size() < wanted.keys().size()
                && (current == null || (current.state == State.MUST_LOAD && current.hit == null))) {
            // One lock is enough, and two could be taken in opposite orders.
            current = flow.lookUp(wanted, wanted.keys().get(lookups.size()), current == null && flow.takesTurns());
            add(current);
            current.start();
        }
        return current;
    }

    @Nullable
    KeyLookup last() {
        return last;
    }

    boolean isWaiting() {
        return last != null && last.state == State.WAITING;
    }

    void add(KeyLookup lookup) {
        lookups.add(lookup);
        last = lookup;
    }

    void forEachPermit(Consumer<LoadPermit> action) {
        for (KeyLookup lookup : lookups) {
            if (lookup.permit != null) {
                action.accept(lookup.permit);
            }
        }
    }

    void abandon() {
        for (int i = 0; i < lookups.size(); i++) {
            lookups.get(i).abandon();
        }
    }
}
