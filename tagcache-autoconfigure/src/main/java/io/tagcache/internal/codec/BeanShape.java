package io.tagcache.internal.codec;

import io.tagcache.internal.codec.Shape.Kind;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.objenesis.ObjenesisStd;
import org.springframework.objenesis.instantiator.ObjectInstantiator;

/** Ordinary classes. No constructor runs: an object is allocated and its fields are set. */
final class BeanShape extends Shape {

    private final Fields access;
    private final ObjectInstantiator<?> instantiator;
    private final @Nullable Hibernate enhancer;

    BeanShape(Class<?> type, List<Field> state) throws ReflectiveOperationException {
        super(Kind.BEAN);
        this.access = new Fields(type, state);
        this.fields = access.all;
        this.creationParts = 0;
        this.instantiator = new ObjenesisStd(false).getInstantiatorOf(type);
        this.enhancer = Hibernate.isEnhanced(type) ? new Hibernate(type) : null;
        this.immutable =
                enhancer == null && Arrays.stream(fields).allMatch(field -> Modifier.isFinal(field.getModifiers()));
        // A library's hash table is copied slot for slot, which is wrong if its keys now have other hash codes.
        this.needsVerification = Map.class.isAssignableFrom(type)
                || (Collection.class.isAssignableFrom(type) && !List.class.isAssignableFrom(type));
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        if (enhancer != null) {
            enhancer.requireLoaded(value, fields);
        }
        return access.read(value, 0);
    }

    @Override
    public Object create(@Nullable Object[] parts) {
        return instantiator.newInstance();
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
        Object copy = instantiator.newInstance();
        access.copy(copy, original);
        return copy;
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
