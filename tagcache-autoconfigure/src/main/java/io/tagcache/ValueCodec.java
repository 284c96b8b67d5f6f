package io.tagcache;

import java.util.Objects;
import org.springframework.data.redis.serializer.RedisSerializer;

/**
 * Turns values into bytes and back. Define a bean of this type to replace the default format. An implementation must
 * be thread-safe, is never given null, and decides by itself which classes are safe to decode.
 */
public interface ValueCodec {

    /**
     * Encodes a value. If this throws, the value is not cached.
     *
     * @param value the value
     * @return its bytes
     */
    byte[] encode(Object value);

    /**
     * Decodes a value. If this throws, the entry counts as a miss and is replaced.
     *
     * @param bytes what {@link #encode} returned, perhaps in another version of the application
     * @return the value
     */
    Object decode(byte[] bytes);

    /**
     * Adapts a Spring Data Redis serializer.
     *
     * @param serializer the serializer
     * @return a codec that delegates to it
     */
    @SuppressWarnings("unchecked")
    static ValueCodec of(RedisSerializer<?> serializer) {
        RedisSerializer<Object> delegate = (RedisSerializer<Object>) serializer;
        return new ValueCodec() {
            @Override
            public byte[] encode(Object value) {
                return Objects.requireNonNull(delegate.serialize(value), "The serializer returned no bytes");
            }

            @Override
            public Object decode(byte[] bytes) {
                return Objects.requireNonNull(delegate.deserialize(bytes), "The serializer returned no value");
            }
        };
    }
}
