package io.tagcache.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * The names of keys and channels. The keys of one id share a Cluster slot. {@code prelude.lua} makes the same names.
 */
final class KeyLayout {

    static final char ENTRY = 'e';
    static final char LOCK = 'l';
    static final char RESERVATION = 'r';
    static final char VERSION = 'v';
    static final char SET = 's';

    private static final int FORMAT = 1;
    private static final String SEPARATOR = "}";

    /** {@link String#split} takes its fast path for one escaped character, and compiles no regular expression. */
    private static final String SEPARATOR_PATTERN = "\\" + SEPARATOR;

    private final String prefix;
    private final byte[] prefixBytes;
    private final String control;
    private final String head;

    KeyLayout(String keyPrefix) {
        this.prefix = TagIds.escape(keyPrefix) + ":" + FORMAT + ":";
        this.prefixBytes = prefix.getBytes(UTF_8);
        this.control = prefix + "control";
        this.head = prefix + "head";
    }

    String prefix() {
        return prefix;
    }

    String key(char kind, String id) {
        return prefix + kind + '{' + id + '}';
    }

    List<String> keys(char kind, List<String> ids) {
        List<String> keys = new ArrayList<>(ids.size());
        ids.forEach(id -> keys.add(key(kind, id)));
        return keys;
    }

    byte[] key(char kind, byte[] id) {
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
    String head() {
        return head;
    }

    String sweeps() {
        return prefix + "sweeps";
    }

    String logChannel() {
        return prefix + "log";
    }

    String ackChannel(long node) {
        return prefix + "ack:" + HexFormat.of().toHexDigits(node);
    }

    static String join(List<String> ids) {
        return String.join(SEPARATOR, ids);
    }

    static List<String> split(String ids) {
        return ids.isEmpty() ? List.of() : List.of(ids.split(SEPARATOR_PATTERN, -1));
    }
}
