package io.tagcache.internal.integration.security;

import io.tagcache.internal.codec.Digests;
import io.tagcache.internal.codec.key.Keys;
import io.tagcache.internal.integration.Proxies;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.util.ReflectionUtils;

/**
 * Tells users apart. A name is not enough: two tenants may each have an {@code admin}, and a user's roles may change. So a
 * user is the name, the authorities, and the simple values in the principal and the details, as a digest that is the same
 * on every node.
 */
final class Users {

    /** Reaches a token's claims, and the id of an object that the principal refers to. */
    private static final int DEPTH = 2;

    private static final Pattern SECRET = Pattern.compile("(?i)passw|credential|secret");

    /** The address and the session are no part of who is calling, and Hibernate's lazy objects must not be touched. */
    private static final Pattern SKIPPED = Pattern.compile(
            "org\\.springframework\\.security\\.web\\.authentication\\.WebAuthenticationDetails|org\\.hibernate\\..*|.*\\$HibernateProxy.*");

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            if (!SKIPPED.matcher(type.getName()).matches()) {
                ReflectionUtils.doWithFields(type, fields::add, field -> tellsUsersApart(type, field));
            }
            fields.sort(Comparator.comparing(Field::getName));
            return fields;
        }
    };

    private Users() {}

    /** Of an authentication only the application's own fields count, since Spring's have getters. */
    private static boolean tellsUsersApart(Class<?> type, Field field) {
        return !Modifier.isStatic(field.getModifiers())
                && !SECRET.matcher(field.getName()).find()
                && !Proxies.isFromJdk(field.getDeclaringClass())
                && !(Authentication.class.isAssignableFrom(type)
                        && field.getDeclaringClass().getName().startsWith("org.springframework."))
                && field.trySetAccessible();
    }

    /** Returns what stands for the context's user in a key, or null if it has no authentication. */
    static @Nullable String idOf(@Nullable SecurityContext context) {
        Authentication user = context == null ? null : context.getAuthentication();
        if (user == null) {
            return null;
        }
        String text = String.join(
                ",",
                user.getClass().getName(),
                Keys.text(user.getName()),
                String.valueOf(user.isAuthenticated()),
                unordered(
                        user.getAuthorities() == null
                                ? Stream.of()
                                : user.getAuthorities().stream()
                                        .map(granted -> describe(
                                                granted.getAuthority() == null ? granted : granted.getAuthority(), 1))),
                describe(user.getPrincipal(), DEPTH),
                describe(user.getDetails(), DEPTH),
                describe(user, DEPTH));
        byte[] digest = Digests.sha256(text);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(digest, 18));
    }

    private static String describe(@Nullable Object value, int depth) {
        if (value == null || Keys.isScalar(value)) {
            return Keys.text(value);
        } else if (value instanceof Number || value instanceof URL || value instanceof URI) {
            return Keys.text(value.toString());
        } else if (depth == 0) {
            return "";
        } else if (value instanceof Map<?, ?> map && Proxies.isFromJdk(value.getClass())) {
            return unordered(map.entrySet().stream()
                    .map(entry -> describe(entry.getKey(), 0) + "=" + describe(entry.getValue(), depth - 1)));
        } else if (value instanceof Collection<?> elements && Proxies.isFromJdk(value.getClass())) {
            return unordered(elements.stream().map(element -> describe(element, depth - 1)));
        }
        return FIELDS.get(value.getClass()).stream()
                .map(field -> describe(ReflectionUtils.getField(field, value), depth - 1))
                .collect(Collectors.joining(",", "(", ")"));
    }

    private static String unordered(Stream<String> texts) {
        return texts.sorted().collect(Collectors.joining(",", "[", "]"));
    }
}
