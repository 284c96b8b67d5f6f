package io.tagcache.internal.redis.batching;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.protocol.CommandArgs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys that one call of a script declares. Merged steps often share tags, whose keys are named once. */
final class DeclaredKeys {

    private final KeyLayout layout;
    private final List<byte[]> names = new ArrayList<>();
    private final Map<String, char[]> lastKindsById = new HashMap<>();

    DeclaredKeys(KeyLayout layout) {
        this.layout = layout;
    }

    void add(String name) {
        names.add(name.getBytes(UTF_8));
    }

    void add(String id, char[] kinds) {
        if (!Arrays.equals(kinds, lastKindsById.put(id, kinds))) {
            byte[] text = id.getBytes(UTF_8);
            for (char kind : kinds) {
                names.add(layout.key(kind, text));
            }
        }
    }

    /** Lettuce routes a command by its first key. The rest go as plain arguments, which it encodes for less. */
    void writeTo(CommandArgs<byte[], byte[]> args) {
        args.add(names.size()).addKey(names.get(0));
        for (int i = 1; i < names.size(); i++) {
            args.add(names.get(i));
        }
    }
}
