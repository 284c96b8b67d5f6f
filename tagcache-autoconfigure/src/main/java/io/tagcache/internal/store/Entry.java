package io.tagcache.internal.store;

import io.tagcache.internal.codec.value.EncodedValue;
import io.tagcache.internal.codec.value.Prototype;
import io.tagcache.internal.codec.value.Values;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A header and the bytes of its value, which lie at the end of an array that nobody changes. */
public final class Entry {

    private final Header header;
    private final byte[] bytes;
    private @Nullable Object readBack;
    private @Nullable Prototype retained;

    public Entry(Header header, byte[] bytes) {
        this.header = header;
        this.bytes = bytes;
    }

    public Entry(Header header, EncodedValue value) {
        this(header, value.bytes());
        this.readBack = value.readBack();
    }

    public Header header() {
        return header;
    }

    public byte[] value() {
        return offset() == 0 ? bytes : Arrays.copyOfRange(bytes, offset(), bytes.length);
    }

    public @Nullable Object decode(Values values) {
        return values.decode(bytes, offset(), header.size());
    }

    /** Decodes the value once, for the near cache and for all the callers that share this entry. */
    public synchronized Prototype retain(Values values) {
        if (retained == null) {
            retained = values.retain(bytes, offset(), header.size(), readBack);
            readBack = null;
        }
        return retained;
    }

    /** Keeps only the bytes, for an entry that is held for long before it is retained. */
    public synchronized void forgetReadBack() {
        readBack = null;
    }

    private int offset() {
        return bytes.length - header.size();
    }
}
