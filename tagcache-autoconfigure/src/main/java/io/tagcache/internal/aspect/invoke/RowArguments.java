package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.codec.Entities;
import io.tagcache.internal.codec.key.Keys;
import io.tagcache.internal.core.dependencies.Doubt;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds an argument that is a row of the database, and of which the key has only a part, as with {@code key =
 * "#article.id"}. The row was read before the load began, so no derived tag stands for it.
 */
final class RowArguments {

    /** An enclosing load has itself seen where the argument came from. */
    static final Doubt DOUBT = new Doubt(
            "Its key has only a part of an argument that looks like a row of the database, so a change to that row would"
                    + " not evict it.",
            "Pass the id and read the row in the method, or name a tag that the row's changes evict, or give it a ttl.",
            Doubt.Excuse.TTL,
            false);

    /** The id of a class that has other fields too. */
    private static final ClassValue<Optional<Field>> IDS = new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
            return Optional.ofNullable(ReflectionUtils.findField(type, "id"))
                    .filter(id -> !id.getDeclaringClass().equals(type) || type.getDeclaredFields().length > 1)
                    .filter(Field::trySetAccessible);
        }
    };

    private RowArguments() {}

    static boolean arePartlyIn(ResolvedKey key) {
        if (isPartlyIn(key.root().key(), key.key())) {
            return true;
        }
        boolean batch = key.root().key() != null;
        return Arrays.stream(key.root().getArgs())
                .map(argument -> !batch && argument instanceof Collection<?> rows && !holds(key.key(), rows)
                        ? CollectionUtils.firstElement(rows.stream().limit(1).toList())
                        : argument)
                .anyMatch(argument -> isPartlyIn(argument, key.key()));
    }

    private static boolean isPartlyIn(@Nullable Object argument, @Nullable Object key) {
        if (argument == null || Keys.isScalar(argument) || holds(key, argument)) {
            return false;
        }
        return Entities.isEntity(argument.getClass())
                || IDS.get(argument.getClass())
                        .map(id -> ReflectionUtils.getField(id, argument))
                        .filter(id -> showsOnly(id, argument, String.valueOf(Keys.printed(key == null ? "" : key))))
                        .isPresent();
    }

    /** A key generator commonly prints each argument as a whole. */
    private static boolean showsOnly(Object id, Object argument, String key) {
        return Pattern.compile("(?<!\\d)" + Pattern.quote(id.toString()) + "(?!\\d)")
                        .matcher(key)
                        .find()
                && !key.contains(argument.toString());
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean holds(@Nullable Object key, Object argument) {
        if (key instanceof Object[] parts) {
            return holds(Arrays.asList(parts), argument) || key == argument;
        }
        return key == argument
                || key instanceof SimpleKey
                || (key instanceof Collection<?> parts && parts.stream().anyMatch(part -> holds(part, argument)));
    }
}
