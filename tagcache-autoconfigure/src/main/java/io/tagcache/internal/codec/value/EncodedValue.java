package io.tagcache.internal.codec.value;

import org.jspecify.annotations.Nullable;

/**
 * The bytes of a value.
 *
 * @param bytes the bytes
 * @param readBack a small value as it was decoded to check the bytes, if it was. Its prototype needs no second decoding.
 */
@SuppressWarnings("ArrayRecordComponent")
public record EncodedValue(byte[] bytes, @Nullable Object readBack) {}
