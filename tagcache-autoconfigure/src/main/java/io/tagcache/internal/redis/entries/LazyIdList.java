package io.tagcache.internal.redis.entries;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.internal.redis.batching.KeyLayout;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.Supplier;

/** An entry's joined tag ids, split when they are first read. Many hits never look at them. */
final class LazyIdList extends AbstractList<String> implements RandomAccess {

    private final int size;

    /**
     * Supplies the ids. After the first call it no longer holds the entry's bytes, since a near copy keeps this list.
     */
    private volatile Supplier<List<String>> ids;

    LazyIdList(byte[] entry, int offset, int length, int size) {
        this.size = size;
        this.ids = () -> keep(KeyLayout.split(new String(entry, offset, unpadded(entry, offset, length), UTF_8)));
    }

    private static int unpadded(byte[] entry, int offset, int length) {
        int end = offset + length;
        while (end > offset && entry[end - 1] == KeyLayout.SEPARATOR.charAt(0)) {
            end--;
        }
        return end - offset;
    }

    private List<String> keep(List<String> split) {
        ids = () -> split;
        return split;
    }

    @Override
    public String get(int index) {
        List<String> split = ids.get();
        // A damaged entry may hold fewer ids than it says. The empty id has no version, which makes the entry a miss.
        return index < split.size() ? split.get(index) : "";
    }

    @Override
    public int size() {
        return size;
    }
}
