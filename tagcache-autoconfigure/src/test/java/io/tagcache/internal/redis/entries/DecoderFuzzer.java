package io.tagcache.internal.redis.entries;

import io.tagcache.internal.codec.SeedValues;
import io.tagcache.internal.codec.value.UndecodableValueException;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.redis.log.ServerClock;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The target of {@code scripts/fuzz}. Any bytes must give a value or a miss, both as an entry and as the body of a value.
 * The body gets a right checksum, or the decoder behind that would never see damage.
 */
public final class DecoderFuzzer {

    private static final int VALUE_HEADER = 5;

    private static final Values VALUES = new Values(null, DecoderFuzzer.class.getClassLoader(), List.of(), 1 << 20);
    private static final EntryFormat ENTRIES = new EntryFormat(new ServerClock());

    /** Encoding them makes their classes, and no others, trusted. */
    private static final List<byte[]> SAMPLES = SeedValues.all()
            .map(VALUES::encode)
            .filter(bytes -> bytes.length > VALUE_HEADER)
            .toList();

    private static final int EDITION = editionOf(VALUES.encode("any"));

    private DecoderFuzzer() {}

    /** Writes the first inputs to a directory. */
    public static void main(String[] arguments) throws IOException {
        List<byte[]> seeds = seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(arguments[0], "seed-" + i), seeds.get(i));
        }
    }

    static List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        SAMPLES.forEach(value -> seeds.add(Arrays.copyOfRange(value, VALUE_HEADER, value.length)));
        List<String> tags = List.of("ccache", "ttag");
        byte[] value = SAMPLES.get(0);
        Entry entry = new Entry(new Header(1, tags, 2, 0, 1_000_000_000, 0, value.length), value);
        seeds.add(ENTRIES.young("kcache:1", entry, new Stamp(1, 1)));
        return seeds;
    }

    /** Loads and instruments the classes before any input is timed. */
    public static void fuzzerInitialize() {
        seeds().forEach(DecoderFuzzer::fuzzerTestOneInput);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        readAsEntry(input);
        readAsValue(input);
    }

    private static void readAsEntry(byte[] bytes) {
        EntryFormat.token(bytes);
        Header header = ENTRIES.header(bytes, bytes.length);
        if (header != null) {
            EntryFormat.validAsOf(bytes);
            byte[][] versions =
                    List.copyOf(header.tags()).stream().map(tag -> new byte[8]).toArray(byte[][]::new);
            EntryFormat.firstChanged(bytes, versions, 0);
            decodes(bytes, bytes.length - header.size(), header.size());
        }
    }

    /** Returns whether the body is a value. */
    static boolean readAsValue(byte[] body) {
        byte[] bytes = ByteBuffer.allocate(VALUE_HEADER + body.length)
                .put(SAMPLES.get(0)[0])
                .putInt(checksum(body, 0) ^ EDITION)
                .put(body)
                .array();
        return decodes(bytes, 0, bytes.length);
    }

    private static boolean decodes(byte[] bytes, int offset, int length) {
        try {
            VALUES.retain(bytes, offset, length).get();
            return true;
        } catch (UndecodableValueException miss) {
            return false;
        }
    }

    private static int editionOf(byte[] value) {
        return ByteBuffer.wrap(value).getInt(1) ^ checksum(value, VALUE_HEADER);
    }

    private static int checksum(byte[] bytes, int from) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, from, bytes.length - from);
        return (int) checksum.getValue();
    }
}
