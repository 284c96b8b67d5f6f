package io.tagcache.internal.codec;

import io.tagcache.internal.codec.Shape.Kind;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.objenesis.instantiator.util.UnsafeUtils;

/** Ordinary classes. No constructor runs: an object is allocated and its fields are set. */
final class BeanShape extends Shape {

    private final Fields access;
    private final MethodHandle allocator;
    private final MethodHandle cloner;
    private final boolean enhanced;

    BeanShape(Class<?> type, List<Field> state) throws ReflectiveOperationException {
        super(Kind.BEAN);
        this.access = new Fields(type, state);
        this.fields = access.all;
        this.creationParts = 0;
        this.allocator = MethodHandles.insertArguments(
                MethodHandles.lookup()
                        .bind(
                                UnsafeUtils.getUnsafe(),
                                "allocateInstance",
                                MethodType.methodType(Object.class, Class.class)),
                0,
                type);
        // In one handle, the JIT compiler makes of the allocation and the copying what it would of a copy constructor.
        MethodHandle first = MethodHandles.dropArguments(MethodHandles.identity(Object.class), 1, Object.class);
        this.cloner = MethodHandles.foldArguments(MethodHandles.foldArguments(first, access.copier()), allocator);
        this.enhanced = Hibernate.isEnhanced(type);
        this.immutable = !enhanced && Arrays.stream(fields).allMatch(field -> Modifier.isFinal(field.getModifiers()));
        // A library's hash table is copied slot for slot, which is wrong if its keys now have other hash codes.
        this.needsVerification = Map.class.isAssignableFrom(type)
                || (Collection.class.isAssignableFrom(type) && !List.class.isAssignableFrom(type));
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        if (enhanced) {
            Hibernate.requireLoaded(value, fields);
        }
        return access.read(value, 0);
    }

    @Override
    public Object create(@Nullable Object[] parts) {
        try {
            return (Object) allocator.invokeExact();
        } catch (Throwable e) {
            throw Refusal.of(e);
        }
    }

    @Override
    public void fill(Object target, @Nullable Object[] parts) {
        access.write(target, parts);
    }

    @Override
    public boolean hasShallowCopy() {
        return !needsVerification && !resolves();
    }

    @Override
    public Object shallowCopy(Object original) {
        try {
            return (Object) cloner.invokeExact(original);
        } catch (Throwable e) {
            throw Refusal.of(e);
        }
    }

    @Override
    public void verify(Object built, @Nullable Object[] parts) {
        ContentComparison.requireFindable(built);
    }

    @Override
    public long weight(Object value, int parts) {
        return access.weight;
    }
}
