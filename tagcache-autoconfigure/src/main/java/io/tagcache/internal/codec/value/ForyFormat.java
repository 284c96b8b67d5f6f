package io.tagcache.internal.codec.value;

import io.tagcache.internal.codec.Refusal;
import io.tagcache.internal.codec.Serialization;
import io.tagcache.internal.codec.Shape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.fory.Fory;
import org.jspecify.annotations.Nullable;

/**
 * The default format. A Fory instance is costly and not thread-safe, so callers borrow one from a small pool: a
 * thread-local would build one for every virtual thread.
 */
final class ForyFormat implements Format {

    /** A worker that has handled more than this has grown its tables to match, and is not kept. */
    private static final int LARGE_BYTES = 2 << 20;

    private static final int SMALL_BYTES = 64 << 10;

    private record Worker(ForyWriter writer, ForyReader reader) {}

    private final AllowList allowList;

    private final AtomicReferenceArray<@Nullable Worker> idle =
            new AtomicReferenceArray<>(Math.max(16, 4 * Runtime.getRuntime().availableProcessors()));

    ForyFormat(AllowList allowList) {
        this.allowList = allowList;
    }

    @Override
    public byte id() {
        return 'F';
    }

    /** Fory's numbers for classes may change between its releases, and an application may use another than ours. */
    @Override
    public int edition() {
        return Objects.hashCode(Fory.class.getPackage().getImplementationVersion());
    }

    @Override
    public void prepare() {
        try (Budget budget = new Budget(LARGE_BYTES)) {
            byte[] sample = encode(List.of("text", 1L), 0, budget).bytes();
            decode(sample, 0, sample.length, null, null);
        }
    }

    /**
     * Tries the preferred shapes first, then the fallbacks of those that fail, and last Java serialization of the whole
     * value. So a value is refused only if neither its fields nor Java serialization can bring it back.
     */
    @Override
    public EncodedValue encode(Object value, int reserved, Budget budget) {
        ShapeChoice choice = new ShapeChoice();
        Refusal first = null;
        while (true) {
            try {
                return attempt(choice.whole ? new Serialization.Whole(value) : value, reserved, budget, choice);
            } catch (Refusal refusal) {
                if (refusal.isPastLimit()) {
                    throw refusal;
                }
                first = first == null ? refusal : first;
                Shape suspect = refusal.suspect();
                if (choice.whole) {
                    throw first;
                } else if (suspect == null || !choice.reject(suspect)) {
                    if (!(value instanceof Serializable)) {
                        throw first;
                    }
                    choice.whole = true;
                }
                budget.restart();
            }
        }
    }

    private EncodedValue attempt(Object value, int reserved, Budget budget, ShapeChoice choice) {
        Worker worker = borrow();
        try {
            List<SerialObject> written = new ArrayList<>();
            byte[] bytes = worker.writer.write(value, reserved, budget, choice, written);
            Object readBack = worker.writer.needsReadBack ? worker.reader.readBack(bytes, reserved, written) : null;
            giveBack(worker, bytes.length);
            return new EncodedValue(
                    bytes, bytes.length < SMALL_BYTES && choice.isDefault() && written.isEmpty() ? readBack : null);
        } catch (RuntimeException e) {
            giveBack(worker, worker.writer.lastSize);
            throw Refusal.of(e);
        }
    }

    @Override
    public Object decode(byte[] bytes, int offset, int length, @Nullable Budget budget, @Nullable ShapeChoice choice) {
        Worker worker = borrow();
        try {
            Object value = worker.reader.read(bytes, offset, length, budget, choice);
            giveBack(worker, length);
            return value;
        } catch (RuntimeException e) {
            giveBack(worker, length);
            throw e;
        }
    }

    private Worker borrow() {
        for (int i = 0; i < idle.length(); i++) {
            Worker worker = idle.get(i);
            if (worker != null && idle.compareAndSet(i, worker, null)) {
                return worker;
            }
        }
        ForyTypes types = new ForyTypes(allowList);
        return new Worker(new ForyWriter(types), new ForyReader(types));
    }

    /** Not called after an Error, such as a stack overflow, which may have left the worker in any state. */
    private void giveBack(Worker worker, int bytes) {
        for (int i = 0; bytes < LARGE_BYTES && i < idle.length(); i++) {
            if (idle.get(i) == null && idle.compareAndSet(i, null, worker)) {
                return;
            }
        }
    }
}
