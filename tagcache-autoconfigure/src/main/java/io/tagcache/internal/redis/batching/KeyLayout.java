package io.tagcache.internal.redis.batching;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * The names of keys and channels. The keys of one id share a Cluster slot. {@code prelude.lua} makes the same names.
 */
public final class KeyLayout {

    public static final char ENTRY = 'e';
    public static final char LOCK = 'l';
    public static final char RESERVATION = 'r';
    public static final char VERSION = 'v';
    public static final char SET = 's';

    private static final int FORMAT = 1;
    public static final String SEPARATOR = "}";

    /** {@link String#split} takes its fast path for one escaped character, and compiles no regular expression. */
    private static final String SEPARATOR_PATTERN = "\\" + SEPARATOR;

    private final String prefix;
    private final byte[] prefixBytes;
    private final String control;
    private final String head;

    public KeyLayout(String keyPrefix) {
        this.prefix = TagIds.escape(keyPrefix) + ":" + FORMAT + ":";
        this.prefixBytes = prefix.getBytes(UTF_8);
        this.control = prefix + "control";
        this.head = prefix + "head";
    }

    public String prefix() {
        return prefix;
    }

    public String key(char kind, String id) {
        return prefix + kind + '{' + id + '}';
    }

    public List<String> keys(char kind, List<String> ids) {
        List<String> keys = new ArrayList<>(ids.size());
        ids.forEach(id -> keys.add(key(kind, id)));
        return keys;
    }

    public byte[] key(char kind, byte[] id) {
        byte[] key = Arrays.copyOf(prefixBytes, prefixBytes.length + id.length + 3);
        key[prefixBytes.length] = (byte) kind;
        key[prefixBytes.length + 1] = '{';
        System.arraycopy(id, 0, key, prefixBytes.length + 2, id.length);
        key[key.length - 1] = '}';
        return key;
    }

    String control() {
        return control;
    }

    /** Returns the name of the copy of the log's position, which Cluster does not have. */
    public String head() {
        return head;
    }

    public String sweeps() {
        return prefix + "sweeps";
    }

    public String logChannel() {
        return prefix + "log";
    }

    public String ackChannel(long node) {
        return prefix + "ack:" + HexFormat.of().toHexDigits(node);
    }

    public static String join(List<String> ids) {
        return String.join(SEPARATOR, ids);
    }

    public static List<String> split(String ids) {
        return ids.isEmpty() ? List.of() : List.of(ids.split(SEPARATOR_PATTERN, -1));
    }
}
