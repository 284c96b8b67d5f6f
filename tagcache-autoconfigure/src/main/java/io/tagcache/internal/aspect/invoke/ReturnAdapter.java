package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.dependencies.Load;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Fits an {@link AnnotatedCall} to the way in which a method delivers its result. */
public abstract sealed class ReturnAdapter permits BlockingAdapter, FutureAdapter, PublisherAdapter {

    /** Whether Spring's proxies can run advice around a {@code suspend} function. */
    public static final boolean COROUTINES = Stream.of(
                    "kotlinx.coroutines.reactor.MonoKt", "kotlin.reflect.full.KClasses")
            .allMatch(name -> ClassUtils.isPresent(name, ReturnAdapter.class.getClassLoader()));

    private static final boolean COROUTINE_BUILDERS =
            ClassUtils.isPresent("kotlinx.coroutines.Job", ReturnAdapter.class.getClassLoader());

    private final ResolvableType valueType;
    private final boolean optional;

    /** With {@code optional}, the cache holds the content of the {@code Optional} that the method delivers. */
    ReturnAdapter(ResolvableType delivered, boolean optional) {
        this.optional = optional;
        this.valueType = optional ? delivered.getGeneric() : delivered;
    }

    /** {@return the adapter of a method, given its return type with the type variables resolved} */
    public static ReturnAdapter of(Method method, ResolvableType returned) {
        if (COROUTINES && KotlinDetector.isSuspendingFunction(method)) {
            return SuspendAdapter.of(returned);
        }
        boolean mayStartCoroutines = COROUTINE_BUILDERS && KotlinDetector.isKotlinType(method.getDeclaringClass());
        Class<?> type = returned.toClass();
        if (type != Object.class && type.isAssignableFrom(CompletableFuture.class)) {
            return new FutureAdapter(returned.getGeneric(), mayStartCoroutines);
        }
        ReactiveAdapter adapter = type == Object.class || Future.class.isAssignableFrom(type)
                ? null
                : ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
        if (adapter == null) {
            return new BlockingAdapter(returned);
        }
        return new PublisherAdapter(returned, adapter, mayStartCoroutines);
    }

    /** Runs a call, and returns or throws what the method's caller gets. */
    abstract @Nullable Object run(AnnotatedCall annotated, DefaultTagCacheManager manager) throws Throwable;

    /** {@return the arguments that the method declares} */
    @Nullable
    Object[] argumentsOf(MethodInvocation invocation) {
        return invocation.getArguments();
    }

    /** {@return whether the method has ended by the time it returns} */
    boolean isBlocking() {
        return false;
    }

    /** {@return whether the caller's load and transaction are on the calling thread} */
    boolean isBoundToThread() {
        return true;
    }

    /** {@return whether an absent value has a form of its own, rather than null} */
    public boolean expressesAbsence() {
        return optional;
    }

    /** {@return what the method returns for a near hit, if it {@linkplain #isBoundToThread is bound to a thread}} */
    @Nullable
    Object hit(@Nullable Object cached) {
        return fromCache(cached);
    }

    /** {@return what {@code @CacheEvict} sees as {@code #result}, given an outcome's value} */
    @Nullable
    Object resultForEviction(@Nullable Object value) {
        return value;
    }

    /** {@return the type of what the cache holds} */
    public final ResolvableType valueType() {
        return valueType;
    }

    /** {@return the type of {@code #result}} */
    public final ResolvableType resultType() {
        return withoutOptional(valueType);
    }

    /** {@return the type of an {@code Optional}'s content, or else the type itself} */
    public static ResolvableType withoutOptional(ResolvableType type) {
        return type.toClass() == Optional.class ? type.getGeneric() : type;
    }

    /** {@return whether the method never has a value} */
    public final boolean isVoid() {
        Class<?> type = valueType.toClass();
        return type == void.class || type == Void.class;
    }

    /** {@return what the cache holds for an outcome's value} */
    final @Nullable Object toCache(@Nullable Object value) {
        return optional ? ObjectUtils.unwrapOptional(value) : value;
    }

    /** {@return the outcome's value for what the cache holds} */
    final @Nullable Object fromCache(@Nullable Object cached) {
        return optional ? Optional.ofNullable(cached) : cached;
    }

    /**
     * Goes on to the method with a copy of the invocation, which can be used only once. The copy is exposed on this
     * thread, which may not be the caller's, because AspectJ advice further in looks for it there.
     */
    static @Nullable Object proceed(MethodInvocation invocation, @Nullable Load load) throws Throwable {
        MethodInvocation copy = ((ProxyMethodInvocation) invocation).invocableClone();
        Load.Work<@Nullable Object> work = () -> ExposeInvocationInterceptor.INSTANCE.invoke(copy);
        return load == null ? work.run() : load.call(work);
    }
}
