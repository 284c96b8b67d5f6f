package io.tagcache.internal.redis.batching;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One caller's use of a {@link Script}. It declares every key that it touches: some servers refuse any other, and
 * some would look for it on the wrong shard. Where there are shards, a step touches the control key or the keys of one id. */
public final class ScriptStep {

    /** The most tags that one step is given. It bounds the time for which a script holds up the server. */
    public static final int MOST_TAGS = 500;

    /** The weight from which a value is large: 1 MB. */
    public static final int LARGE = 256;

    private static final int BYTES_PER_WEIGHT = 4096;

    public final Script script;
    final byte[][] args;
    public final CompletableFuture<Reply> reply = new CompletableFuture<>();

    private final List<Keys> keys = new ArrayList<>(2);
    private int weight;
    private boolean large;

    /** Makes a step. Arguments are bytes, or else are sent as text. */
    public ScriptStep(Script script, Object... values) {
        this.script = script;
        this.args = new byte[values.length][];
        long size = 0;
        for (int i = 0; i < values.length; i++) {
            args[i] = values[i] instanceof byte[] bytes
                    ? bytes
                    : values[i].toString().getBytes(UTF_8);
            size += args[i].length;
        }
        this.weight = 1 + weightOf(size);
        this.large = weight > LARGE && !script.onLog;
    }

    /** Declares that the step touches these kinds of key of the id. The log's keys need not be declared. */
    public ScriptStep on(String id, char... kinds) {
        return on(List.of(id), kinds);
    }

    public ScriptStep on(List<String> ids, char... kinds) {
        keys.add(new Keys(ids, kinds));
        return this;
    }

    /** Adds to the step's cost: one for each tag that it works on. */
    public ScriptStep weighing(int more) {
        weight += more;
        return this;
    }

    boolean isLarge() {
        return large;
    }

    public int weight() {
        return weight;
    }

    public static int weightOf(long bytes) {
        return (int) (bytes / BYTES_PER_WEIGHT);
    }

    /** Returns the id whose shard the step must run on, which is empty for that of the control key. */
    String shard() {
        return keys.isEmpty() ? "" : keys.get(0).ids().get(0);
    }

    void addKeysTo(DeclaredKeys declared) {
        for (Keys some : keys) {
            for (String id : some.ids()) {
                declared.add(id, some.kinds());
            }
        }
    }

    /** Returns a token as the scripts compare it: eight bytes, or none for a token that is not positive. */
    public static byte[] token(long token) {
        return token > 0 ? ByteBuffer.allocate(Long.BYTES).putLong(token).array() : new byte[0];
    }

    @SuppressWarnings("ArrayRecordComponent") // It is neither copied nor compared.
    private record Keys(List<String> ids, char[] kinds) {}

    /** What a step returned. */
    @SuppressWarnings("ArrayRecordComponent") // Replies can be large, and are neither copied nor compared.
    public record Reply(long code, byte[] data) {

        public String text() {
            return new String(data, UTF_8);
        }
    }
}
