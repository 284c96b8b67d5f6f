package io.tagcache.internal.aspect.model;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.internal.aspect.expression.Mistake;
import io.tagcache.internal.aspect.expression.Variables;
import io.tagcache.internal.aspect.invoke.ReturnAdapter;
import io.tagcache.internal.startup.StartupException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * One method of a bean, together with the methods of superclasses and interfaces that it overrides.
 *
 * @param beanClass the bean's class, which for a Spring Data repository is a JDK proxy
 * @param implementation what a call runs
 * @param declarations the method as it is written, the most specific first
 */
record BeanMethod(Class<?> beanClass, Method implementation, List<Method> declarations) {

    private static final String CONTINUATION = "kotlin.coroutines.Continuation";

    /** {@return all methods of a class, those that no proxy can reach included} */
    static List<BeanMethod> allOf(Class<?> beanClass) {
        Map<Method, List<Method>> byImplementation = new LinkedHashMap<>();
        for (Method declared : declaredBy(beanClass)) {
            byImplementation
                    .computeIfAbsent(implementationOf(declared, beanClass), key -> new ArrayList<>())
                    .add(declared);
        }
        List<BeanMethod> methods = new ArrayList<>();
        byImplementation.forEach((implementation, declarations) -> {
            declarations.sort(Comparator.comparing(method -> method.getReturnType() != implementation.getReturnType()));
            methods.add(new BeanMethod(beanClass, implementation, declarations));
        });
        return methods;
    }

    static Set<Method> declaredBy(Class<?> beanClass) {
        Set<Method> declared = new LinkedHashSet<>();
        if (!Proxy.isProxyClass(beanClass)) {
            ReflectionUtils.doWithMethods(beanClass, declared::add);
        }
        for (Class<?> type : ClassUtils.getAllInterfacesForClassAsSet(beanClass)) {
            declared.addAll(Arrays.asList(type.getMethods()));
        }
        declared.removeIf(method -> !ReflectionUtils.USER_DECLARED_METHODS.matches(method));
        return declared;
    }

    private static Method implementationOf(Method method, Class<?> beanClass) {
        return AopUtils.getMostSpecificMethod(BridgeMethodResolver.findBridgedMethod(method), beanClass);
    }

    Method declaration() {
        return declarations.get(0);
    }

    /** {@return whether a call that a proxy sees as {@code called} runs this method} */
    boolean isCalledAs(Method called) {
        return called.getName().equals(implementation.getName())
                && implementationOf(called, beanClass).equals(implementation);
    }

    /** {@return the annotations of the most specific declaration that has any, meta-annotations included} */
    <A extends Annotation> List<MergedAnnotation<A>> find(Class<A> type) {
        for (Method declared : declarations) {
            List<MergedAnnotation<A>> found = MergedAnnotations.from(declared, SearchStrategy.TYPE_HIERARCHY).stream(
                            type)
                    .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
                    .toList();
            if (!found.isEmpty()) {
                return found;
            }
        }
        return List.of();
    }

    boolean hasOwnAnnotations() {
        return !find(CacheTagged.class).isEmpty() || !find(EvictTags.class).isEmpty();
    }

    /** {@return whether it has one of Spring's annotations that can store its result} */
    boolean storesBySpring() {
        return !find(Cacheable.class).isEmpty()
                || !find(CachePut.class).isEmpty()
                || find(Caching.class).stream()
                        .map(MergedAnnotation::synthesize)
                        .anyMatch(group -> group.cacheable().length + group.put().length > 0);
    }

    /** {@return whether it has one of JCache's annotations that store a value} */
    boolean storesByJCache() {
        return declarations.stream()
                .map(MergedAnnotations::from)
                .anyMatch(found -> found.isPresent("javax.cache.annotation.CacheResult")
                        || found.isPresent("javax.cache.annotation.CachePut"));
    }

    /** {@return the arguments, by the names that they have where the annotation is written before any others} */
    Variables arguments(@Nullable MergedAnnotation<?> annotation) {
        List<Method> order = new ArrayList<>(declarations);
        if (annotation != null && annotation.getSource() instanceof Method annotated) {
            order.add(0, annotated);
        }
        return Variables.argumentsOf(order, beanClass);
    }

    ReturnAdapter adapter() {
        return ReturnAdapter.of(declaration(), ResolvableType.forMethodReturnType(declaration(), beanClass));
    }

    /** {@return the number of parameters, less the continuation that Kotlin adds} */
    int parameterCount() {
        return declaration().getParameterCount() - (isSuspending() ? 1 : 0);
    }

    ResolvableType parameterType(int index) {
        return ResolvableType.forMethodParameter(declaration(), index, beanClass);
    }

    boolean isSuspending() {
        Class<?>[] types = declaration().getParameterTypes();
        return types.length > 0 && types[types.length - 1].getName().equals(CONTINUATION);
    }

    /** {@return what keeps calls from a class proxy, or else from every proxy, or null if nothing does} */
    @Nullable
    String barrier(boolean classProxy) {
        int modifiers = declaration().getModifiers();
        int barred = modifiers & (Modifier.PRIVATE | Modifier.STATIC | (classProxy ? Modifier.FINAL : 0));
        if (barred != 0) {
            return Modifier.toString(barred);
        }
        boolean visible = Modifier.isPublic(modifiers)
                || Modifier.isProtected(modifiers)
                || declaration().getDeclaringClass().getPackageName().equals(beanClass.getPackageName());
        return visible ? null : "package-private in another package";
    }

    /** {@return what is read from this method's annotations, with any mistake in them reported against it} */
    <T extends @Nullable Object> T read(Supplier<T> reader) {
        try {
            return reader.get();
        } catch (Mistake mistake) {
            throw invalid(mistake);
        }
    }

    StartupException invalid(String problem, String fix) {
        return new StartupException("Invalid cache annotation on " + this + ": " + problem + ".", fix);
    }

    StartupException invalid(Mistake mistake) {
        return invalid(mistake.problem(), mistake.fix());
    }

    /** {@return the name and the parameter types, which tell overloads apart} */
    String signature() {
        return Arrays.stream(declaration().getParameterTypes())
                .map(Class::getTypeName)
                .collect(Collectors.joining(",", declaration().getName() + "(", ")"));
    }

    @Override
    public String toString() {
        Class<?> owner = Proxy.isProxyClass(beanClass) ? declaration().getDeclaringClass() : beanClass;
        return owner.getName() + "." + signature();
    }
}
