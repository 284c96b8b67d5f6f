package io.tagcache.benchmarks.shop;

import io.tagcache.benchmarks.shop.model.Card;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.ListPage;
import io.tagcache.benchmarks.shop.model.Order;
import io.tagcache.benchmarks.shop.model.ProductPage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a read was stale: whether it fails to show a write that had returned, on any node, before it began. A write
 * that overlaps the read may be shown or not.
 */
final class Oracle {

    private final History history;
    private final Workload workload;

    /** The last page of each list that was found fresh, which spares most reads the check of a whole category. */
    private final AtomicReferenceArray<@Nullable FreshPage> fresh;

    /** The history's time at some values of {@link System#nanoTime}. */
    private final NavigableMap<Long, Integer> times = new ConcurrentSkipListMap<>();

    Oracle(History history, Workload workload) {
        this.history = history;
        this.workload = workload;
        this.fresh = new AtomicReferenceArray<>(workload.categories() * ListKey.PER_CATEGORY);
    }

    /** Returns the moment at which a read in that category begins. */
    Moment now(int category) {
        // In this order, every write that the first number counts has returned by the second.
        return new Moment(history.listWrites(category), history.now());
    }

    /** Notes the time, for {@link #aSecondBefore}. */
    void noteTime() {
        int time = history.now();
        times.put(System.nanoTime(), time);
    }

    /** Returns a moment that is at least a second before that value of {@link System#nanoTime}. */
    Moment aSecondBefore(long nanoTime) {
        Map.Entry<Long, Integer> noted = times.floorEntry(nanoTime - TimeUnit.SECONDS.toNanos(1));
        return new Moment(Moment.UNKNOWN, noted == null ? 0 : noted.getValue());
    }

    boolean isStale(ProductPage page, Moment start) {
        int version = history.newest(page.id());
        for (; history.revision(version) > page.revision(); version = history.previous(version)) {
            if (history.hadReturned(version, start.time())) {
                return true;
            }
        }
        return false;
    }

    boolean isStale(ListKey key, ListPage page, Moment start) {
        if (start.listWrites() == Moment.UNKNOWN) {
            return !new ListCheck(key, page, start.time()).passes();
        }
        FreshPage known = fresh.get(key.index());
        if (known != null
                && known.listWrites() == start.listWrites()
                && known.page().equals(page)) {
            return false;
        }
        if (!new ListCheck(key, page, start.time()).passes()) {
            return true;
        }
        fresh.set(key.index(), new FreshPage(page, start.listWrites()));
        return false;
    }

    /** The state of {@link History} when a read began. */
    record Moment(int listWrites, int time) {
        static final int UNKNOWN = -1;
    }

    private record FreshPage(ListPage page, int listWrites) {}

    /**
     * Checks a page against every product that can be in its category. Each product may be in any version that the read
     * was allowed to see. Some choice of versions must give the page's cards, their order, its offset and its total.
     */
    private final class ListCheck {

        private final ListKey key;
        private final ListPage page;
        private final int time;
        private final Map<Long, Card> unmatched = new HashMap<>();

        private long first = Long.MAX_VALUE;
        private long last = Long.MAX_VALUE;
        private int fewestBefore;
        private int mostBefore;
        private int fewestMembers;
        private int mostMembers;

        ListCheck(ListKey key, ListPage page, int time) {
            this.key = key;
            this.page = page;
            this.time = time;
        }

        boolean passes() {
            int offset = key.page() * ListKey.PAGE_SIZE;
            return cardsAreSorted()
                    && productsFit(key.category())
                    && productsFit(workload.previous(key.category()))
                    && unmatched.isEmpty()
                    && fewestBefore <= offset
                    && (offset <= mostBefore || page.cards().isEmpty())
                    && fewestMembers <= page.total()
                    && page.total() <= mostMembers;
        }

        private boolean cardsAreSorted() {
            List<Card> cards = page.cards();
            long previous = -1;
            for (Card card : cards) {
                long place = place(card.id(), card.price(), Workload.numberIn(card.name()));
                if (place <= previous) {
                    return false;
                }
                previous = place;
                first = Math.min(first, place);
                unmatched.put(card.id(), card);
            }
            // Nothing can come after a page that is not full.
            last = cards.size() == ListKey.PAGE_SIZE ? previous : Long.MAX_VALUE;
            return true;
        }

        private boolean productsFit(int home) {
            for (long id = (long) home * Workload.PER_CATEGORY; Workload.home(id) == home; id++) {
                if (!fits(id, unmatched.remove(id))) {
                    return false;
                }
            }
            return true;
        }

        /** Returns whether the product has a version that agrees with its card, or with its having none on the page. */
        private boolean fits(long id, @Nullable Card card) {
            boolean member = false;
            boolean absent = false;
            boolean before = false;
            boolean after = false;
            boolean shown = false;
            int newest = history.newest(id);
            int oldest = history.lastSettled(newest, time);
            for (int version = newest; version >= oldest; version = history.previous(version)) {
                if (history.category(version) != key.category()) {
                    absent = true;
                    continue;
                }
                member = true;
                if (card != null) {
                    shown |= history.matches(version, card);
                } else {
                    long place = place(id, history.price(version), history.nameNumber(version));
                    before |= place < first;
                    after |= place > last;
                }
            }
            fewestMembers += absent ? 0 : 1;
            mostMembers += member ? 1 : 0;
            fewestBefore += before && !after && !absent ? 1 : 0;
            mostBefore += before ? 1 : 0;
            return card != null ? shown : absent || before || after;
        }

        /** Returns a number that sorts as the product does in the list. */
        private long place(long id, int price, int nameNumber) {
            return (long) (key.order() == Order.PRICE ? price : nameNumber) << 32 | id;
        }
    }
}
