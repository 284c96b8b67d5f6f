package io.tagcache.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/** The Lua scripts. The log has one of its own because it may write to a full server, which fills may not. */
enum Script {
    ENTRIES("entries.lua"),
    LOG("log.lua");

    private final String source;
    private final String digest;

    Script(String steps) {
        this.source = load("prelude.lua") + load(steps) + load("run.lua");
        this.digest = RedisScript.of(source).getSha1();
    }

    byte[] source() {
        return source.getBytes(UTF_8);
    }

    byte[] digest() {
        return digest.getBytes(UTF_8);
    }

    private static String load(String name) {
        try {
            // A checkout with other line ends must still give the same script.
            return new ClassPathResource(name, Script.class)
                    .getContentAsString(UTF_8)
                    .replace("\r", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
