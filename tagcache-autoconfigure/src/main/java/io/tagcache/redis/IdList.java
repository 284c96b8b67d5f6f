package io.tagcache.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** An entry's joined tag ids, split when they are first read. Many hits never look at them. */
final class IdList extends AbstractList<String> implements RandomAccess {

    private final String joined;
    private final int size;
    private volatile @Nullable List<String> ids;

    IdList(byte[] entry, int offset, int length, int size) {
        this.joined = new String(entry, offset, length, UTF_8);
        this.size = size;
    }

    @Override
    public String get(int index) {
        List<String> split = ids;
        if (split == null) {
            split = KeyLayout.split(joined);
            ids = split;
        }
        // A damaged entry may hold fewer than it says. No tag has the empty id, so it has no version.
        return index < split.size() ? split.get(index) : "";
    }

    @Override
    public int size() {
        return size;
    }
}
