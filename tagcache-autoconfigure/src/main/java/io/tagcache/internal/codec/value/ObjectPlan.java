package io.tagcache.internal.codec.value;

import io.tagcache.internal.codec.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of a {@link CopyPlan} that builds one mutable object. */
@SuppressWarnings("ArrayRecordComponent") // Plans are neither copied nor compared.
sealed interface ObjectPlan {
    /**
     * Builds the object.
     *
     * @param memos the objects of this copy that several others refer to, as far as they have been built
     * @param assembler null unless the value has cycles or must be verified
     */
    Object build(@Nullable Object[] memos, @Nullable GraphAssembler assembler);

    /** Copies an object field by field. It has shared parts only, and only one other object refers to it. */
    record Flat(Shape shape, Object original) implements ObjectPlan {
        @Override
        public Object build(@Nullable Object[] memos, @Nullable GraphAssembler assembler) {
            return shape.shallowCopy(original);
        }
    }

    /** Copies an {@link ArrayList} of {@link Flat} objects of one class, which is what most queries return. */
    record FlatList(Shape shape, Object[] originals) implements ObjectPlan {
        /** Returns the plan for a list of these elements, if they are of that kind. */
        static Optional<ObjectPlan> of(ObjectPlan[] elements) {
            Shape shape = null;
            Object[] originals = new Object[elements.length];
            for (int i = 0; i < elements.length; i++) {
                if (!(elements[i] instanceof Flat flat) || (shape != null && flat.shape != shape)) {
                    return Optional.empty();
                }
                shape = flat.shape;
                originals[i] = flat.original;
            }
            return shape == null ? Optional.empty() : Optional.of(new FlatList(shape, originals));
        }

        @Override
        public Object build(@Nullable Object[] memos, @Nullable GraphAssembler assembler) {
            List<Object> list = new ArrayList<>(originals.length);
            for (Object original : originals) {
                list.add(shape.shallowCopy(original));
            }
            return list;
        }
    }

    /**
     * Builds any object from its parts.
     *
     * @param shape how it is put together
     * @param template the shared parts, in their places
     * @param places the indexes of the other parts
     * @param children the plans of those parts
     * @param memo where a copy remembers this object if several others refer to it, or -1
     */
    record FromParts(Shape shape, @Nullable Object[] template, int[] places, ObjectPlan[] children, int memo)
            implements ObjectPlan {
        @Override
        public Object build(@Nullable Object[] memos, @Nullable GraphAssembler assembler) {
            Object known = memo >= 0 ? memos[memo] : null;
            if (known != null) {
                return known;
            }
            @Nullable Object[] parts = places.length == 0 ? template : template.clone();
            int next = 0;
            for (; next < places.length && places[next] < shape.creationParts(); next++) {
                parts[places[next]] = children[next].build(memos, assembler);
            }
            Object built = shape.create(parts);
            if (memo >= 0) {
                memos[memo] = built;
            }
            for (; next < places.length; next++) {
                parts[places[next]] = children[next].build(memos, assembler);
            }
            if (assembler == null) {
                shape.fill(built, parts);
            } else {
                assembler.fill(shape, built, parts);
            }
            Object resolved = shape.resolve(built);
            if (resolved != built && memo >= 0) {
                memos[memo] = resolved;
            }
            return resolved;
        }
    }
}
