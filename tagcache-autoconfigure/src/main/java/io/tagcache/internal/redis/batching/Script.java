package io.tagcache.internal.redis.batching;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/**
 * The Lua scripts: one for each file in {@code steps}, with the parts of {@code shared} that it needs. Those that are
 * due together are sent in this order, so that a lock is released, and an entry stored, before either is asked for.
 */
public enum Script {
    SYNC("mint", "log", "intents", "peers"),
    INTEND("intents"),
    RECOVER("mint", "log", "intents", "peers"),
    INTENDED("intents"),
    EVICT("mint", "log"),
    CLOSE("mint", "log"),
    DECLARE("mint", "log"),
    HISTORY("mint", "log"),
    UNLOCK("unlock"),
    RENEW,
    STORE("unlock"),
    FENCE,
    ATTACH("mint"),
    PROMOTE,
    SWAP("header"),
    INSPECT("header"),
    MEMBERS,
    REMOVE("header"),
    DETACH;

    final String step = name().toLowerCase(Locale.ROOT);
    final String source;
    final String digest;

    /** Whether the script serves evictions or leases, which are sent even when the link is congested. */
    final boolean onLog;

    /** Whether the script looks at the log on a single server, where it may touch any keys together. */
    final boolean readsLog;

    Script(String... shared) {
        StringBuilder text = new StringBuilder(load("shared/prelude"));
        Stream.of(shared).forEach(part -> text.append(load("shared/" + part)));
        this.source = text + load("steps/" + step) + load("shared/run");
        this.digest = RedisScript.of(source).getSha1();
        this.onLog = List.of(shared).contains("log") || List.of(shared).contains("intents");
        this.readsLog = onLog || step.equals("fence");
    }

    private static String load(String name) {
        try {
            // A checkout with other line ends must still give the same script.
            return new ClassPathResource("/io/tagcache/internal/redis/" + name + ".lua", Script.class)
                    .getContentAsString(UTF_8)
                    .replace("\r", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
