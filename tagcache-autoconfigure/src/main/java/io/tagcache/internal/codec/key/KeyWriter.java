package io.tagcache.internal.codec.key;

import io.tagcache.internal.codec.CachedHash;
import io.tagcache.internal.codec.Digests;
import io.tagcache.internal.codec.ObjectStreams;
import io.tagcache.internal.codec.Refusal;
import io.tagcache.internal.codec.Shape;
import io.tagcache.internal.codec.Shapes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes one key. Text is quoted, brackets are balanced and each type has a form of its own, so the text could be
 * parsed back: that is why unequal keys never share it.
 */
final class KeyWriter {

    private static final int MAX_DEPTH = 64;
    private static final int MAX_LENGTH = 4_000_000;
    private static final HexFormat HEX = HexFormat.of();

    private final StringBuilder out = new StringBuilder(48);
    private final HashFields hashFields;
    private int depth;

    /** Whether an enclosing object is being written by its fields, and will be serialized if that fails. */
    private boolean trying;

    /** Whether the key has a field that may be a cached hash code. */
    boolean hasHashField;

    /** Which of the fields that may be cached hash codes are left out. */
    enum HashFields {
        THOSE_THAT_ARE,
        ALL,
        NONE
    }

    KeyWriter(HashFields omitted) {
        this.hashFields = omitted;
    }

    boolean omits(CachedHash hash, Object owner) {
        hasHashField = true;
        return hashFields == HashFields.ALL || (hashFields == HashFields.THOSE_THAT_ARE && hash.isDerived(owner));
    }

    /**
     * Writes an object by its form or, if that refuses it, as a digest of its serialized bytes. Those must give an equal
     * object back, so two objects with the same bytes are equal.
     */
    void writeOrSerialize(KeyForms.Form form, Object key) {
        if (trying) {
            form.write(this, key);
            return;
        }
        int start = out.length();
        int startDepth = depth;
        trying = true;
        try {
            form.write(this, key);
        } catch (Refusal refusal) {
            String bytes = refusal.isPastLimit() ? null : ObjectStreams.ofEqualObject(key);
            if (bytes == null || bytes.length() > MAX_LENGTH) {
                throw refusal;
            }
            out.setLength(start);
            depth = startDepth;
            out.append("serialized'").append(HEX.formatHex(sha256(bytes))).append('\'');
        } finally {
            trying = false;
        }
    }

    private static byte[] sha256(String bytes) {
        return Digests.sha256().digest(bytes.getBytes(StandardCharsets.ISO_8859_1));
    }

    String text(@Nullable Object key) {
        write(key);
        return out.toString();
    }

    KeyWriter raw(String text) {
        out.append(text);
        return this;
    }

    void write(@Nullable Object key) {
        if (key instanceof String text) {
            quote(text);
        } else if (key instanceof Long number) {
            out.append(number.longValue());
        } else if (key instanceof Integer number) {
            out.append(number.intValue()).append('i');
        } else if (key == null) {
            out.append("null");
        } else {
            if (++depth > MAX_DEPTH) {
                throw refusal("a cycle, or objects nested more than " + MAX_DEPTH + " deep");
            }
            KeyForms.of(key.getClass()).write(this, key);
            depth--;
        }
        requireRoom(0);
    }

    private void requireRoom(long more) {
        if (out.length() + more > MAX_LENGTH) {
            throw Refusal.tooLarge("more than " + MAX_LENGTH + " characters of data", Refusal.USE_PLAIN_DATA);
        }
    }

    static Refusal refusal(String found) {
        return new Refusal(found, Refusal.USE_PLAIN_DATA);
    }

    void quote(String text) {
        requireRoom(text.length());
        out.append('\'');
        int clean = 0;
        while (clean < text.length() && !needsEscape(text.charAt(clean))) {
            clean++;
        }
        if (clean == text.length()) {
            out.append(text);
        } else {
            text.codePoints().forEach(this::escape);
        }
        out.append('\'');
    }

    private static boolean needsEscape(char c) {
        return c < ' ' || c == '\'' || c == '\\' || Character.isSurrogate(c);
    }

    private void escape(int codePoint) {
        requireRoom(0);
        if (codePoint == '\'' || codePoint == '\\') {
            out.append('\\').append((char) codePoint);
        } else if (Character.isBmpCodePoint(codePoint) && needsEscape((char) codePoint)) {
            // UTF-8 would turn every lone surrogate into the same question mark.
            out.append("\\u").append(HEX.toHexDigits((char) codePoint));
        } else {
            out.appendCodePoint(codePoint);
        }
    }

    void hex(byte[] bytes) {
        requireRoom(2L * bytes.length);
        out.append("bytes'").append(HEX.formatHex(bytes)).append('\'');
    }

    void sequence(char open, @Nullable Object[] elements, char close) {
        sequence(open, elements.length, i -> elements[i], close);
    }

    void sequence(char open, int length, IntFunction<@Nullable Object> elements, char close) {
        out.append(open);
        for (int i = 0; i < length; i++) {
            if (i > 0) {
                out.append(',');
            }
            write(elements.apply(i));
        }
        out.append(close);
    }

    /** Writes parts, each after its label if it has one. */
    void parts(Shape shape, List<String> labels, @Nullable Object[] parts) {
        out.append('(');
        for (int i = 0; i < parts.length; i++) {
            out.append(i < labels.size() ? labels.get(i) : i > 0 ? "," : "");
            try {
                write(parts[i]);
            } catch (Refusal refusal) {
                throw refusal.in(shape, i);
            }
        }
        out.append(')');
    }

    /** Writes a set or map: in its own order if it promises one, as the result may depend on it, and else sorted. */
    void table(Object table) {
        boolean map = table instanceof Map;
        @Nullable Object[] contents = Shapes.contents(table);
        requireRoom(2L * contents.length);
        String[] entries = new String[map ? contents.length / 2 : contents.length];
        out.append(map ? "map{" : "{");
        int start = out.length();
        for (int i = 0; i < entries.length; i++) {
            int from = out.length();
            write(contents[map ? 2 * i : i]);
            if (map) {
                raw(":").write(contents[2 * i + 1]);
            }
            entries[i] = out.substring(from);
        }
        if (entries.length > 1 && !Shapes.isOrdered(table)) {
            Arrays.sort(entries);
        }
        out.setLength(start);
        out.append(String.join(",", entries)).append('}');
        Comparator<?> comparator = Shapes.comparatorOf(table);
        if (comparator != null) {
            raw("by ").write(comparator);
        }
    }
}
