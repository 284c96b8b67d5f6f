package io.tagcache.internal.store;

import io.tagcache.internal.codec.Digests;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Everything evictable is a tag: a user's tag, a cache, an entry's key. Below the public API each is known by its id,
 * which is a letter for its kind and its escaped text. An id is short, survives UTF-8, and has no brace or control
 * character, so it cannot choose a Cluster slot, pose as another kind or break a log line.
 */
public final class TagIds {

    /** Evicting this id empties every cache. In an {@link Intent} it also stands for tags that are not known yet. */
    public static final String EVERYTHING = "*";

    private static final int LONGEST_PLAIN_TEXT = 200;
    private static final int KEPT_OF_LONG_TEXT = 80;
    private static final int PIECE = 8192;
    private static final int MOST_IN_LOG = 100;
    private static final Pattern ESCAPED = Pattern.compile("%([0-9a-f]{4})");

    private TagIds() {}

    public static String ofTag(String tag) {
        return "t" + shorten(tag);
    }

    public static List<String> ofTags(Collection<String> tags) {
        List<String> ids = new ArrayList<>(tags.size());
        for (String tag : tags) {
            ids.add(ofTag(tag));
        }
        return ids;
    }

    public static String ofCache(String name) {
        return "c" + shorten(name).replace(":", "%003a");
    }

    /** Returns what the id of every key in the cache starts with. */
    static String keyPrefix(String cacheId) {
        return "k" + cacheId.substring(1) + ":";
    }

    public static boolean isTag(String id) {
        return id.charAt(0) == 't';
    }

    public static boolean isCache(String id) {
        return id.charAt(0) == 'c';
    }

    public static boolean isKey(String id) {
        return id.charAt(0) == 'k';
    }

    /** Returns an id for people to read: a user's tag as it was written, otherwise its kind and its text. */
    public static String describe(String id) {
        String text = unescape(id.substring(1));
        return switch (id.charAt(0)) {
            case 'c' -> "cache " + text;
            case 'k' -> "key " + text;
            case '*' -> "everything";
            default -> text;
        };
    }

    /** Describes the first of some ids in one line, which their text cannot break. */
    public static String forLog(Collection<String> ids) {
        return ids.stream().limit(MOST_IN_LOG).map(id -> escape(describe(id))).toList()
                + (ids.size() > MOST_IN_LOG ? " and " + (ids.size() - MOST_IN_LOG) + " more" : "");
    }

    static String shorten(String text) {
        if (text.length() <= LONGEST_PLAIN_TEXT) {
            return escape(text);
        }
        MessageDigest digest = Digests.sha256();
        // In pieces, because escaping can make a long text five times longer.
        for (int from = 0; from < text.length(); from += PIECE) {
            digest.update(escape(text.substring(from, Math.min(from + PIECE, text.length())))
                    .getBytes(StandardCharsets.UTF_8));
        }
        return escape(text.substring(0, KEPT_OF_LONG_TEXT)) + "%~"
                + Base64.getUrlEncoder().withoutPadding().encodeToString(digest.digest());
    }

    public static String escape(String text) {
        int plain = 0;
        while (plain < text.length() && isPlain(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        StringBuilder escaped = new StringBuilder(text.length() + 16).append(text, 0, plain);
        for (int i = plain; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isPlain(c)) {
                escaped.append(c);
            } else {
                escaped.append('%').append(HexFormat.of().toHexDigits(c));
            }
        }
        return escaped.toString();
    }

    public static String unescape(String text) {
        return ESCAPED.matcher(text)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }

    private static boolean isPlain(char c) {
        return c >= ' ' && c != '%' && c != '{' && c != '}' && !Character.isSurrogate(c);
    }
}
