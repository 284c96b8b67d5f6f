package io.tagcache.autoconfigure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.CacheScope;
import io.tagcache.internal.core.scopes.ScopeSource;
import io.tagcache.internal.store.Scope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.cache.CacheKeyPrefix;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;

/**
 * What a {@link RedisCacheConfiguration} adds to the keys of one cache. Its prefix function and its key serializer may each
 * add the tenant, so both are asked on every call.
 *
 * @param constant the cache's own fixed prefix, if it has one
 * @param sources the function and the serializer, where they are the application's own
 */
record RedisKeyScopes(Scope constant, List<ScopeSource> sources) {

    /**
     * Reads a configuration.
     *
     * @param ownSerializer whether the application may have set the key serializer
     * @param commonPrefix the fixed prefix of all caches, or null if {@code tagcache.key-prefix} replaces fixed prefixes
     */
    static RedisKeyScopes of(
            String cache, RedisCacheConfiguration configuration, boolean ownSerializer, @Nullable String commonPrefix) {
        List<ScopeSource> sources = new ArrayList<>();
        if (configuration.usePrefix() && isComputed(configuration)) {
            sources.add(new ScopeSource("key prefix", () -> withoutName(configuration.getKeyPrefixFor(cache), cache)));
        }
        if (ownSerializer) {
            sources.add(new ScopeSource("key serializer", serialized(configuration.getKeySerializationPair(), cache)));
        }
        String own = fixedPrefix(configuration);
        boolean differs = commonPrefix != null && !own.isEmpty() && !own.equals(commonPrefix);
        return new RedisKeyScopes(
                differs ? Scope.NONE.withConstant(Scope.Part.of("fixed prefix", own)) : Scope.NONE, sources);
    }

    /** Returns what goes before the cache's name, or empty text if a function decides. */
    static String fixedPrefix(RedisCacheConfiguration configuration) {
        if (isComputed(configuration)) {
            return "";
        }
        String prefix = configuration.getKeyPrefixFor("");
        return prefix.substring(0, prefix.length() - CacheKeyPrefix.SEPARATOR.length());
    }

    private static boolean isComputed(RedisCacheConfiguration configuration) {
        return configuration.getKeyPrefix().getClass().getNestHost() != CacheKeyPrefix.class;
    }

    /** A serializer can be told from the usual one only by what it writes. If that is plain text, it adds no scope. */
    private static CacheScope serialized(SerializationPair<String> serializer, String cache) {
        String sample = cache + CacheKeyPrefix.SEPARATOR + "0";
        ByteBuffer plain = ByteBuffer.wrap(sample.getBytes(UTF_8));
        return () -> {
            ByteBuffer written = serializer.write(sample);
            return plain.equals(written)
                    ? ScopeSource.ABSENT
                    : withoutName(ISO_8859_1.decode(written).toString(), cache);
        };
    }

    /** One tenant must have one value in all caches, or a method could not be cached if it read another cache. */
    private static String withoutName(String text, String cache) {
        int at = text.lastIndexOf(cache);
        return at < 0 ? "-" + text : at + ":" + text.substring(0, at) + text.substring(at + cache.length());
    }
}
