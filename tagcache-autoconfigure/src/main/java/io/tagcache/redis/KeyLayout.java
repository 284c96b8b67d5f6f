package io.tagcache.redis;

import io.tagcache.store.TagIds;
import java.util.HexFormat;
import java.util.List;
import org.springframework.util.StringUtils;

/** The names of keys and channels. The keys of one id share a Cluster slot. {@code prelude.lua} makes the same names. */
final class KeyLayout {

    static final char ENTRY = 'e';
    static final char LOCK = 'l';
    static final char RESERVATION = 'r';
    static final char VERSION = 'v';
    static final char SET = 's';

    private static final int FORMAT = 1;
    private static final String SEPARATOR = "}";

    private final String prefix;

    KeyLayout(String keyPrefix) {
        this.prefix = TagIds.escape(keyPrefix) + ":" + FORMAT + ":";
    }

    String prefix() {
        return prefix;
    }

    String key(char kind, String id) {
        return prefix + kind + '{' + id + '}';
    }

    String control() {
        return prefix + "control";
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
        return List.of(StringUtils.delimitedListToStringArray(ids, SEPARATOR));
    }
}
