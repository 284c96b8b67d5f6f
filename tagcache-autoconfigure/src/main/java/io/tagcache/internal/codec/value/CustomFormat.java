package io.tagcache.internal.codec.value;

import io.tagcache.ValueCodec;
import io.tagcache.internal.codec.ContentComparison;
import io.tagcache.internal.codec.Refusal;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The application's own codec. As with the default format, a value comes back the same or is refused. */
final class CustomFormat implements Format {

    private final ValueCodec codec;

    CustomFormat(ValueCodec codec) {
        this.codec = codec;
    }

    @Override
    public byte id() {
        return 'C';
    }

    @Override
    public EncodedValue encode(Object value, int reserved, Budget budget) {
        // Taking the value apart finds an unloaded association before the codec's getters would load it.
        ObjectGraph graph = new ObjectGraph(value, budget, new ShapeChoice().byAllFields());
        if (graph.unloaded != null) {
            throw graph.unloaded;
        }
        Object plain = graph.hasViewsOrProxies
                ? Objects.requireNonNull(CopyPlan.of(value, graph).get())
                : value;
        byte[] body = call(() -> codec.encode(plain), "encode");
        budget.requireEncodedSize((long) reserved + body.length);
        byte[] bytes = new byte[reserved + body.length];
        System.arraycopy(body, 0, bytes, reserved, body.length);
        new ContentComparison(
                        "that the ValueCodec gives back changed",
                        "Configure the codec to keep it, or use the default format")
                .require(plain, call(() -> codec.decode(body), "decode"));
        return new EncodedValue(bytes, null);
    }

    @Override
    public Object decode(byte[] bytes, int offset, int length, @Nullable Budget budget, @Nullable ShapeChoice choice) {
        if (choice != null) {
            choice.byAllFields();
        }
        return call(() -> codec.decode(Arrays.copyOfRange(bytes, offset, offset + length)), "decode");
    }

    private static <T> T call(Supplier<T> step, String verb) {
        try {
            return Objects.requireNonNull(step.get());
        } catch (Exception e) {
            throw new Refusal(
                    "something that the ValueCodec fails to " + verb + ", with "
                            + e.getClass().getName(),
                    "Call the codec on such a value in a test to see why");
        }
    }
}
