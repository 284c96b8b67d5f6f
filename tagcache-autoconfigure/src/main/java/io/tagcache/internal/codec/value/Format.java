package io.tagcache.internal.codec.value;

import io.tagcache.internal.codec.Refusal;
import org.jspecify.annotations.Nullable;

/** A way to turn values into bytes. It may throw anything, but only a {@link Refusal} tells the user why. */
interface Format {

    /** The first byte of a value, which tells this format's bytes from another's. */
    byte id();

    /** Goes into the checksum, so that nodes which disagree about the format never read each other's bytes. */
    default int edition() {
        return 0;
    }

    /** Does the slow part of the first use. */
    default void prepare() {}

    /** Returns the value's bytes after {@code reserved} unused ones. */
    EncodedValue encode(Object value, int reserved, Budget budget);

    /** Decodes a value. For a prototype a budget is given, and a choice in which to note the shapes that may copy it. */
    Object decode(byte[] bytes, int offset, int length, @Nullable Budget budget, @Nullable ShapeChoice choice);
}
