package io.tagcache.jdbc.internal.link;

import io.tagcache.internal.codec.Digests;
import java.util.HexFormat;

/** A connection's setting may be a token or a key, so a cache key holds only its digest. */
public final class Secrets {

    private Secrets() {}

    public static String digest(String value) {
        byte[] hash = Digests.sha256(value);
        return HexFormat.of().formatHex(hash, 0, 16);
    }
}
