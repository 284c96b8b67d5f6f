package io.tagcache.benchmarks.shop;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tagcache.benchmarks.shop.model.Card;
import io.tagcache.benchmarks.shop.model.Change;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Every version of every product, and when its write returned, in a memory-mapped file that the nodes share.
 *
 * <p>Time is the number of writes that have returned, so the nodes need no common clock. A version is known by its offset
 * in the file. It is added before its write commits and while the row is locked, so a product's versions are in the order
 * of their commits, and whatever a read can see is already here.
 */
final class History {

    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONG = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** Room for some 16 million writes. The file is sparse. */
    private static final int FILE_SIZE = 1 << 29;

    // The file starts with the time and the bytes that versions take, each on a cache line of its own.
    private static final int TIME = 0;
    private static final int USED = 64;
    private static final int HEADS = 128;

    // The fields of a version.
    private static final int PREVIOUS = 0;
    private static final int REVISION = 4;
    private static final int CATEGORY = 8;
    private static final int PRICE = 12;
    private static final int NAME = 16;
    private static final int IN_STOCK = 20;
    private static final int RETURNED_AT = 24;
    /** A time by which this write and all earlier ones to the product had returned, if one is known. */
    private static final int SETTLED_AT = 28;

    private static final int VERSION_SIZE = 32;
    private static final int NEVER = Integer.MAX_VALUE;

    private final ByteBuffer file;
    private final int listWrites;
    private final int versions;

    History(Path directory, Workload workload) throws IOException {
        try (FileChannel channel = FileChannel.open(directory.resolve("history"), CREATE, READ, WRITE)) {
            this.file = channel.map(FileChannel.MapMode.READ_WRITE, 0, FILE_SIZE);
        }
        this.listWrites = HEADS + Long.BYTES * workload.products();
        this.versions = listWrites + Integer.BYTES * workload.categories();
    }

    /** Records a product as it is before the run. */
    void start(Card card, int category) {
        int version = add(card, category, 0, 0);
        LONG.setVolatile(file, head(card.id()), (long) version << 32);
    }

    /** Records a write that has yet to commit. */
    void began(Change change) {
        int version = add(change.after(), change.category(), change.revision(), NEVER);
        int previous = newest(change.id());
        INT.set(file, version + PREVIOUS, previous);
        var unused = (long) LONG.getAndAdd(file, head(change.id()), ((long) (version - previous) << 32) + 1);
    }

    /** Records that a write has returned to its caller. */
    void returned(Change change) {
        int version = newest(change.id());
        while (revision(version) > change.revision()) {
            version = previous(version);
        }
        INT.setVolatile(file, version + RETURNED_AT, increase(TIME, 1) + 1);
        long head = (long) LONG.getAndAdd(file, head(change.id()), -1L);
        if ((int) head == 1) {
            INT.setVolatile(file, (int) (head >>> 32) + SETTLED_AT, now());
        }
        if (change.affectsLists()) {
            for (int category : change.categories()) {
                increase(listWrites + Integer.BYTES * category, 1);
            }
        }
    }

    int now() {
        return get(TIME);
    }

    /** Returns how many of the writes that have returned affect the category's lists. */
    int listWrites(int category) {
        return get(listWrites + Integer.BYTES * category);
    }

    int newest(long id) {
        return (int) ((long) LONG.getVolatile(file, head(id)) >>> 32);
    }

    int previous(int version) {
        return get(version + PREVIOUS);
    }

    boolean hadReturned(int version, int time) {
        return get(version + RETURNED_AT) <= time;
    }

    /** Returns the latest version, up to {@code newest}, whose write and all earlier ones had returned by that time. */
    int lastSettled(int newest, int time) {
        int settled = newest;
        for (int version = newest; get(version + SETTLED_AT) > time; version = previous(version)) {
            if (!hadReturned(version, time)) {
                settled = previous(version);
            }
        }
        return settled;
    }

    int revision(int version) {
        return get(version + REVISION);
    }

    int category(int version) {
        return get(version + CATEGORY);
    }

    int price(int version) {
        return get(version + PRICE);
    }

    int nameNumber(int version) {
        return get(version + NAME);
    }

    boolean matches(int version, Card card) {
        return price(version) == card.price()
                && nameNumber(version) == Workload.numberIn(card.name())
                && (get(version + IN_STOCK) == 1) == card.inStock();
    }

    private int add(Card card, int category, int revision, int returnedAt) {
        int version = versions + increase(USED, VERSION_SIZE);
        INT.set(file, version + REVISION, revision);
        INT.set(file, version + CATEGORY, category);
        INT.set(file, version + PRICE, card.price());
        INT.set(file, version + NAME, Workload.numberIn(card.name()));
        INT.set(file, version + IN_STOCK, card.inStock() ? 1 : 0);
        INT.set(file, version + RETURNED_AT, returnedAt);
        INT.set(file, version + SETTLED_AT, returnedAt);
        return version;
    }

    /** Returns where a product's newest version (high half) and the number of its unfinished writes (low half) are. */
    private static int head(long id) {
        return HEADS + Long.BYTES * (int) id;
    }

    private int get(int offset) {
        return (int) INT.getVolatile(file, offset);
    }

    private int increase(int offset, int amount) {
        return (int) INT.getAndAdd(file, offset, amount);
    }
}
