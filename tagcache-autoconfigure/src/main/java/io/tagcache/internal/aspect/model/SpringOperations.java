package io.tagcache.internal.aspect.model;

import io.tagcache.internal.aspect.expression.CallExpression;
import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.aspect.expression.Mistake;
import io.tagcache.internal.aspect.expression.Variables;
import io.tagcache.internal.aspect.invoke.KeyRule;
import io.tagcache.internal.aspect.invoke.Operation;
import io.tagcache.internal.aspect.invoke.Operation.Kind;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.internal.core.DefaultTagCacheManager;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleCacheErrorHandler;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.cache.interceptor.SimpleKeyGenerator;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.core.ResolvableType;
import org.springframework.util.StringUtils;

/**
 * Spring's cache annotations on one method, read with the settings of the interceptor that would run them.
 *
 * @param method the method
 * @param declared the operations, as Spring parsed them; at least one
 * @param interceptor Spring's interceptor
 * @param infrastructure the application
 */
record SpringOperations(
        BeanMethod method, List<CacheOperation> declared, CacheInterceptor interceptor, Infrastructure infrastructure) {

    /** {@return the method's operations, or null if it has none} */
    static @Nullable SpringOperations of(
            BeanMethod method,
            Class<?> targetClass,
            @Nullable CacheInterceptor interceptor,
            Infrastructure infrastructure) {
        CacheOperationSource source = interceptor == null ? null : interceptor.getCacheOperationSource();
        if (interceptor == null || source == null) {
            return null;
        }
        for (Method declaration : method.declarations()) {
            Collection<CacheOperation> found = source.getCacheOperations(declaration, targetClass);
            if (found != null && !found.isEmpty()) {
                return new SpringOperations(method, List.copyOf(found), interceptor, infrastructure);
            }
        }
        return null;
    }

    boolean reads() {
        return declared.stream().anyMatch(CacheableOperation.class::isInstance);
    }

    boolean puts() {
        return declared.stream().anyMatch(CachePutOperation.class::isInstance);
    }

    boolean stores() {
        return declared.stream().anyMatch(operation -> kindOf(operation).stores());
    }

    boolean isSync() {
        return declared.stream().anyMatch(operation -> operation instanceof CacheableOperation read && read.isSync());
    }

    /** {@return whether {@code sync} is used as Spring allows it} */
    boolean isSyncValid() {
        CacheOperation first = declared.get(0);
        return !isSync()
                || (declared.size() == 1
                        && first.getCacheNames().size() <= 1
                        && unlessOf(first).isBlank());
    }

    /** {@return whether they come from the class, and so may never have been meant for this method} */
    boolean areOnClass() {
        return declared.get(0).getName().matches("(class|interface) .*");
    }

    /** {@return the names of the caches that the method reads under an argument, or Spring's default key} */
    List<String> cachesKeyedByArguments() {
        return declared.stream()
                .filter(operation -> operation instanceof CacheableOperation
                        && operation.getKey().matches("(#\\w+)?"))
                .flatMap(operation -> operation.getCacheNames().stream())
                .toList();
    }

    /** {@return whether every cache is known to be ours, whatever the call} */
    boolean areOurs() {
        return declared.stream().allMatch(operation -> managerOf(operation) instanceof DefaultTagCacheManager);
    }

    /** {@return whether any cache may be ours, which only a call can tell of a custom resolver} */
    boolean mayBeOurs() {
        return declared.stream()
                .map(this::managerOf)
                .anyMatch(manager -> manager == null
                        || manager instanceof DefaultTagCacheManager
                        || manager instanceof TransactionAwareCacheManagerProxy
                        || manager instanceof CompositeCacheManager);
    }

    /** {@return whether a manager gives another's cache for a value to be stored in} */
    boolean storeElsewhere() {
        return declared.stream().filter(operation -> kindOf(operation).stores()).anyMatch(operation -> {
            CacheManager manager = managerOf(operation);
            return manager != null && !Operation.areOurs(cachesOf(operation, manager));
        });
    }

    /** {@return the application's own handler; Spring's default one would fail calls that can go on} */
    @Nullable
    CacheErrorHandler errorHandler() {
        CacheErrorHandler handler = interceptor.getErrorHandler();
        return handler.getClass() == SimpleCacheErrorHandler.class ? null : handler;
    }

    List<Operation> toOperations() {
        return declared.stream().map(this::toOperation).toList();
    }

    private Operation toOperation(CacheOperation operation) {
        Kind kind = kindOf(operation);
        Variables arguments = method.arguments(null);
        Variables after = arguments.withoutResult().withResult(ResolvableType.NONE);
        // Before the call Spring lets #result be null, unless a parameter has that name.
        Variables variables =
                arguments.hasResult() && (kind == Kind.READ || kind == Kind.EVICT_BEFORE) ? arguments : after;
        boolean allEntries = operation instanceof CacheEvictOperation evict && evict.isCacheWide();
        CallExpression key =
                allEntries ? null : infrastructure.expressions().parse("key", operation.getKey(), variables);
        List<Cache> fixed =
                managerOf(operation) instanceof DefaultTagCacheManager ours ? cachesOf(operation, ours) : List.of();
        return new Operation(
                kind,
                fixed,
                fixed.isEmpty() ? resolving(operation) : root -> fixed,
                allEntries ? null : keyOf(operation, key),
                infrastructure.expressions().parse("condition", operation.getCondition(), variables),
                infrastructure.expressions().parse("unless", unlessOf(operation), after),
                key != null && key.usesResult());
    }

    @SuppressWarnings("NullAway") // A generator takes null arguments.
    private KeyRule keyOf(CacheOperation operation, @Nullable CallExpression expression) {
        if (expression != null) {
            return KeyRule.of(expression, root -> required(expression.evaluate(root), operation));
        }
        KeyGenerator generator = StringUtils.hasText(operation.getKeyGenerator())
                ? infrastructure.bean(operation.getKeyGenerator(), KeyGenerator.class)
                : interceptor.getKeyGenerator();
        return generator.getClass() == SimpleKeyGenerator.class && !method.isSuspending()
                ? KeyRule.SIMPLE
                : root -> required(generator.generate(root.getTarget(), root.getMethod(), root.getArgs()), operation);
    }

    private static Object required(@Nullable Object key, CacheOperation operation) {
        if (key == null) {
            throw new IllegalArgumentException("Null key returned for cache operation [" + operation + "]");
        }
        return key;
    }

    private Function<ExpressionRoot, Collection<? extends Cache>> resolving(CacheOperation operation) {
        CacheResolver resolver = resolverOf(operation);
        return root -> {
            Collection<? extends Cache> caches = resolver.resolveCaches(new Resolution(operation, root));
            if (caches.isEmpty()) {
                throw new IllegalStateException("No cache could be resolved for [" + operation + "] by " + resolver);
            } else if (caches.size() > 1 && isSync()) {
                throw new IllegalStateException(
                        "sync = true allows one cache only, and " + resolver + " gave more for [" + operation + "]");
            }
            return caches.stream().<Cache>map(SpringOperations::undecorated).toList();
        };
    }

    private CacheResolver resolverOf(CacheOperation operation) {
        if (StringUtils.hasText(operation.getCacheResolver())) {
            return infrastructure.bean(operation.getCacheResolver(), CacheResolver.class);
        } else if (StringUtils.hasText(operation.getCacheManager())) {
            return new SimpleCacheResolver(infrastructure.bean(operation.getCacheManager(), CacheManager.class));
        }
        // Until all singletons exist, the interceptor has not looked for its manager.
        CacheResolver configured = interceptor.getCacheResolver();
        return configured != null ? configured : new SimpleCacheResolver(infrastructure.bean(CacheManager.class));
    }

    /** {@return the manager that gives the operation's caches by name, or null if a custom resolver chooses them} */
    private @Nullable CacheManager managerOf(CacheOperation operation) {
        CacheResolver resolver = resolverOf(operation);
        return resolver.getClass() == SimpleCacheResolver.class
                ? ((SimpleCacheResolver) resolver).getCacheManager()
                : null;
    }

    private static List<Cache> cachesOf(CacheOperation operation, CacheManager manager) {
        return operation.getCacheNames().stream()
                .map(name -> undecorated(cacheOf(manager, name)))
                .toList();
    }

    /** Spring's decorator only defers puts and evictions to the commit, which our caches do themselves. */
    private static Cache undecorated(Cache cache) {
        return cache.getClass() == TransactionAwareCacheDecorator.class
                        && ((TransactionAwareCacheDecorator) cache).getTargetCache() instanceof DefaultTagCache ours
                ? ours
                : cache;
    }

    private static Cache cacheOf(CacheManager manager, String name) {
        Cache cache = manager.getCache(name);
        if (cache == null) {
            throw new Mistake(
                    "its cache manager has no cache '" + name + "'", "Correct the name, or declare the cache.");
        }
        return cache;
    }

    private static Kind kindOf(CacheOperation operation) {
        if (operation instanceof CacheEvictOperation evict) {
            return evict.isBeforeInvocation() ? Kind.EVICT_BEFORE : Kind.EVICT_AFTER;
        }
        return operation instanceof CachePutOperation ? Kind.PUT : Kind.READ;
    }

    private static String unlessOf(CacheOperation operation) {
        String unless = operation instanceof CacheableOperation read
                ? read.getUnless()
                : operation instanceof CachePutOperation put ? put.getUnless() : null;
        return unless == null ? "" : unless;
    }

    private record Resolution(CacheOperation operation, ExpressionRoot root)
            implements CacheOperationInvocationContext<CacheOperation> {

        @Override
        public CacheOperation getOperation() {
            return operation;
        }

        @Override
        public Object getTarget() {
            return root.getTarget();
        }

        @Override
        public Method getMethod() {
            return root.getMethod();
        }

        @Override
        @SuppressWarnings("NullAway") // Arguments may be null.
        public Object[] getArgs() {
            return root.getArgs();
        }
    }
}
