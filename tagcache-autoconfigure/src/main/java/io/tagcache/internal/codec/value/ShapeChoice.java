package io.tagcache.internal.codec.value;

import io.tagcache.internal.codec.Shape;
import io.tagcache.internal.codec.Shapes;
import java.util.HashSet;
import java.util.Set;

/** Which of its shapes each class has within one value. */
final class ShapeChoice {

    private final Set<Shape> rejected = new HashSet<>(0);
    private boolean allFields;

    /** Whether the value is one stream of Java serialization, so that no shape can copy it. */
    boolean whole;

    /** Copies every field, and runs none of the code that writes serial forms. */
    ShapeChoice byAllFields() {
        allFields = true;
        return this;
    }

    /** Returns whether the shape had not been rejected before. */
    boolean reject(Shape shape) {
        return rejected.add(shape);
    }

    /** Returns whether every class has its preferred shape. */
    boolean isDefault() {
        return rejected.isEmpty() && !whole;
    }

    boolean isRejected(Shape shape) {
        return rejected.contains(shape);
    }

    /** Returns the shape with which to copy an object. */
    Shape of(Object value) {
        if (allFields) {
            return Shapes.of(value.getClass());
        }
        Shape shape = Shapes.preferred(value.getClass());
        while (shape.fallback() != null && (isRejected(shape) || !shape.suits(value))) {
            shape = shape.fallback();
        }
        return shape;
    }
}
