package io.tagcache.codec;

/** A way to turn values into bytes. A failure is any unchecked exception, at best a {@link Refusal}. */
interface Format {

    /** The first byte of a value, which tells this format's bytes from another's. */
    byte id();

    /** Returns the value's bytes after {@code reserved} unused ones. */
    byte[] encode(Object value, int reserved);

    Object decode(byte[] bytes, int offset, int length);
}
