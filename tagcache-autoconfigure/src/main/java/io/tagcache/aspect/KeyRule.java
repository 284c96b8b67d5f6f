package io.tagcache.aspect;

import io.tagcache.aspect.expression.Scope;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKeyGenerator;

/** Makes the key of a call. */
@FunctionalInterface
interface KeyRule {

    /** For a cache that one method has to itself. A lone argument is passed as it is, so a hit builds no text. */
    KeyRule ARGUMENTS = scope -> switch (scope.getArgs().length) {
        case 0 -> "";
        case 1 -> scope.getArgs()[0];
        default -> scope.getArgs();
    };

    /** The default of Spring's annotations. */
    @SuppressWarnings("NullAway") // It takes null arguments.
    KeyRule SIMPLE = scope -> SimpleKeyGenerator.generateKey(scope.getArgs());

    /** {@return the rule for a named cache, which other methods may use too} */
    static KeyRule methodAndArguments(String method) {
        return scope -> {
            @Nullable Object[] arguments = scope.getArgs();
            @Nullable Object[] key = new Object[arguments.length + 1];
            key[0] = method;
            System.arraycopy(arguments, 0, key, 1, arguments.length);
            return key;
        };
    }

    @Nullable
    Object keyFor(Scope scope);
}
