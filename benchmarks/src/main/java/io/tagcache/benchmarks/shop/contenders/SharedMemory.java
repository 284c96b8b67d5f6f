package io.tagcache.benchmarks.shop.contenders;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cache of numbered entries and tags in a memory-mapped file. It is never stale and loads each entry once across the
 * processes that share the file, with no server and no message.
 *
 * <p>Time is the number of evictions. An entry is valid if none of its tags was evicted after its load began.
 */
final class SharedMemory {

    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    // The file holds the time, then when each tag was last evicted, and then a slot for each entry.
    private static final int TIME = 0;
    private static final int TAGS = 64;

    // The fields of a slot.
    private static final int LOCK = 0;
    private static final int LOADED_AT = 4;
    private static final int LENGTH = 8;
    private static final int VALUE = 12;
    private static final int SLOT_SIZE = 2048;

    private static final long POLL_NANOS = 50_000;

    private final ByteBuffer file;
    private final int slots;
    private final Local[] locals;

    SharedMemory(Path path, int entries, int tags) throws IOException {
        this.slots = TAGS + Integer.BYTES * tags;
        this.locals = Stream.generate(Local::new).limit(entries).toArray(Local[]::new);
        try (FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE)) {
            this.file = channel.map(FileChannel.MapMode.READ_WRITE, 0, slots + (long) entries * SLOT_SIZE);
        }
    }

    <T> T get(int key, Class<T> type, Supplier<T> loader, Function<T, int[]> tagsOf) {
        Local local = locals[key];
        Entry entry = local.entry;
        if (entry == null || !isValid(entry)) {
            synchronized (local) {
                entry = local.entry;
                if (entry == null || !isValid(entry)) {
                    entry = readOrLoad(slots + key * SLOT_SIZE, loader, value -> tagsOf.apply(type.cast(value)));
                    local.entry = entry;
                }
            }
        }
        return type.cast(entry.value);
    }

    void evict(int tag) {
        int time = (int) INT.getAndAdd(file, TIME, 1) + 1;
        int offset = TAGS + Integer.BYTES * tag;
        int seen = get(offset);
        while (seen < time && !INT.compareAndSet(file, offset, seen, time)) {
            seen = get(offset);
        }
    }

    private Entry readOrLoad(int slot, Supplier<?> loader, Function<Object, int[]> tagsOf) {
        while (!INT.compareAndSet(file, slot + LOCK, 0, 1)) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        try {
            if (get(slot + LENGTH) > 0) {
                byte[] bytes = new byte[get(slot + LENGTH)];
                file.get(slot + VALUE, bytes);
                Object value = Kryo5ValueDecoder.INSTANCE.apply(bytes);
                Entry stored = new Entry(value, tagsOf.apply(value), get(slot + LOADED_AT));
                if (isValid(stored)) {
                    return stored;
                }
            }
            int loadedAt = get(TIME);
            Object value = loader.get();
            byte[] bytes = Kryo5ValueEncoder.INSTANCE.apply(value);
            file.slice(slot + VALUE, SLOT_SIZE - VALUE).put(bytes);
            INT.set(file, slot + LOADED_AT, loadedAt);
            INT.set(file, slot + LENGTH, bytes.length);
            return new Entry(value, tagsOf.apply(value), loadedAt);
        } finally {
            INT.setVolatile(file, slot + LOCK, 0);
        }
    }

    private boolean isValid(Entry entry) {
        for (int tag : entry.tags) {
            if (get(TAGS + Integer.BYTES * tag) > entry.loadedAt) {
                return false;
            }
        }
        return true;
    }

    private int get(int offset) {
        return (int) INT.getVolatile(file, offset);
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Entry(Object value, int[] tags, int loadedAt) {}

    /** This process's copy of an entry. Its callers wait for each other on it, so that only one of them polls. */
    private static final class Local {
        volatile @Nullable Entry entry;
    }
}
