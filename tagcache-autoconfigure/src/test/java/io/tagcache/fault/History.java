package io.tagcache.fault;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/**
 * What one thread of one node did, in a mapped file, so that it survives a kill and takes no heap. Times are {@link
 * System#nanoTime}, which is one clock for all the processes of a machine.
 */
final class History {

    private static final int RECORD = 16;
    private static final int CAPACITY = 16_000_000;
    private static final Kind[] KINDS = Kind.values();

    private final ByteBuffer records;

    enum Kind {
        /** Past the last record. */
        NONE,
        /** A call that began at the time got the row at the version. */
        READ,
        /** The row was committed at the version, and its eviction returned at the time. */
        EVICTED,
        /** The same, but the eviction was kept for replay. */
        KEPT,
        /** The row was committed at the version, by a node that was then killed at about the time. */
        ORPHANED,
        /** The row was committed at the version, by the time, by a writer that is no node. */
        OUTSIDE,
        /** All that was kept before the time had reached every node so many microseconds (the version) later. */
        REPLAYED,
        /** A write was rolled back. */
        ROLLED_BACK,
        /** A call threw. */
        THREW
    }

    record Event(int node, Kind kind, long time, int row, int version) {}

    History(Path directory, int node) {
        try (FileChannel file = FileChannel.open(
                Files.createTempFile(directory, node + "-", ""), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            records = file.map(FileChannel.MapMode.READ_WRITE, 0, (long) CAPACITY * RECORD);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int size() {
        return records.position() / RECORD;
    }

    boolean hasRoom() {
        return records.remaining() > CAPACITY / 100 * RECORD;
    }

    @SuppressWarnings("EnumOrdinal") // The same class writes and reads it.
    void add(Kind kind, long time, int row, int version) {
        records.putLong(time).putInt(version).putShort((short) row);
        // The kind goes last, so that a kill leaves no half record.
        VarHandle.storeStoreFence();
        records.putShort((short) kind.ordinal());
    }

    /** Reads the histories of all threads of all nodes. */
    static void forEach(Path directory, Consumer<Event> action) {
        try (var paths = Files.newDirectoryStream(directory)) {
            for (Path path : paths) {
                int node = Integer.parseInt(path.getFileName().toString().split("-", -1)[0]);
                try (FileChannel file = FileChannel.open(path)) {
                    forEach(node, file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()), action);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void forEach(int node, ByteBuffer records, Consumer<Event> action) {
        while (records.hasRemaining()) {
            long time = records.getLong();
            int version = records.getInt();
            int row = records.getShort();
            Kind kind = KINDS[records.getShort()];
            if (kind == Kind.NONE) {
                return;
            }
            action.accept(new Event(node, kind, time, row, version));
        }
    }
}
