package io.tagcache.internal.codec.value;

import io.tagcache.internal.codec.Refusal;
import io.tagcache.internal.codec.Shape;
import io.tagcache.internal.codec.Shape.Kind;
import io.tagcache.internal.codec.Shapes;
import io.tagcache.internal.codec.UnloadedAssociation;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** An object graph taken apart, to learn what in it can be shared between callers and what must be copied. */
final class ObjectGraph {

    /** One object that is not an immutable leaf. */
    static final class Node {
        final Shape shape;
        final Object value;
        final @Nullable Object[] parts;
        final @Nullable Node[] children;
        int references = 1;

        /** Whether the object is in the place of a view, a proxy or the original of a serial form. */
        boolean standsIn;

        boolean weighed;

        @Nullable
        ObjectPlan plan;

        /** The part being visited, or -1 when all have been. */
        private int visiting = -1;

        private @Nullable Boolean shared;

        private Node(Shape shape, Object value, @Nullable Object[] parts) {
            this.shape = shape;
            this.value = value;
            this.parts = parts;
            this.children = new Node[parts.length];
        }

        /** Whether nothing reachable from here can change. Objects in a cycle are taken to be mutable. */
        boolean isShared() {
            if (shared == null) {
                shared = false;
                shared = !standsIn && shape.isImmutable() && (hasSharedParts() || sealsItsPart());
            }
            return shared;
        }

        private boolean hasSharedParts() {
            for (Node child : children) {
                if (child != null && !child.isShared()) {
                    return false;
                }
            }
            return true;
        }

        private boolean sealsItsPart() {
            Node wrapped = children.length == 1 ? children[0] : null;
            return wrapped != null
                    && wrapped.references == 1
                    && !wrapped.standsIn
                    && shape.seals(wrapped.shape, wrapped.value)
                    && wrapped.hasSharedParts();
        }
    }

    /** A string or a primitive array is in memory as bytes, as a decoded value and as the caller's own. */
    private static final long LEAF_COPIES = 3;

    final @Nullable Node root;
    private final Budget budget;
    private final ShapeChoice choice;
    private final IdentityHashMap<Object, Node> nodes = new IdentityHashMap<>();
    boolean cyclic;
    boolean needsVerification;
    boolean hasViewsOrProxies;

    /** Set if the graph holds something that shapes cannot rebuild, though another codec may. */
    @Nullable
    Refusal uncopyable;

    /** Set if the graph holds a lazy association that is not loaded. It names the first. */
    @Nullable
    Refusal unloaded;

    ObjectGraph(Object value, Budget budget, ShapeChoice choice) {
        this.budget = budget;
        this.choice = choice;
        this.root = visit(value, 0, false);
    }

    /** {@code inSerialForm} says that the object may be a replacement, which only its rebuilding resolves. */
    private @Nullable Node visit(@Nullable Object value, int depth, boolean inSerialForm) {
        if (value == null) {
            return null;
        }
        if (value instanceof String text) {
            budget.spend(LEAF_COPIES * text.length());
            return null;
        }
        Shape shape = choice.of(value);
        if (shape.kind == Kind.LEAF && shape.isImmutable()) {
            return null;
        }
        try {
            shape.requireData();
        } catch (Refusal refusal) {
            uncopyable = refusal;
            return null;
        }
        if (shape.kind == Kind.VIEW_OR_PROXY) {
            hasViewsOrProxies = true;
            Node plain = visit(shape.parts(value)[0], depth, false);
            if (plain != null) {
                plain.standsIn = true;
            }
            return plain;
        }
        boolean standsIn = inSerialForm && shape.resolves();
        Node known = nodes.get(value);
        Node node = known != null ? revisit(known) : open(standsIn ? shape : sharable(shape), value, depth);
        node.standsIn |= standsIn;
        return node;
    }

    /** An object with nothing but final leaves is shared, whatever its serial form. */
    private static Shape sharable(Shape shape) {
        Shape byFields = shape.fallback();
        return shape.isSerialForm()
                        && byFields != null
                        && byFields.isImmutable()
                        && Arrays.stream(byFields.fields()).map(Field::getType).allMatch(Shapes::isImmutableLeaf)
                ? byFields
                : shape;
    }

    private Node revisit(Node node) {
        node.references++;
        cyclic |= node.visiting >= 0;
        if (node.visiting >= 0 && node.visiting < node.shape.creationParts()) {
            uncopyable = GraphAssembler.unbuildableCycle(node.value);
        }
        return node;
    }

    private Node open(Shape shape, Object value, int depth) {
        Budget.requireDepth(depth);
        Node node = new Node(shape, value, shape.parts(value));
        budget.spend(
                shape.kind == Kind.LEAF
                        ? LEAF_COPIES * shape.weight(value, 0)
                        : Budget.BYTES_PER_PART * node.parts.length);
        nodes.put(value, node);
        needsVerification |= shape.needsVerification() || shape.resolves();
        if (shape.kind != Kind.LEAF) {
            for (int i = 0; i < node.parts.length; i++) {
                node.visiting = i;
                try {
                    node.children[i] = visit(node.parts[i], depth + 1, shape.isSerialForm());
                } catch (Refusal refusal) {
                    throw refusal.in(shape, i);
                }
                Node child = node.children[i];
                if (unloaded == null && child != null && child.shape.kind == Kind.UNLOADED) {
                    unloaded = UnloadedAssociation.refusal().in(shape, i);
                }
            }
            node.visiting = -1;
        }
        return node;
    }
}
