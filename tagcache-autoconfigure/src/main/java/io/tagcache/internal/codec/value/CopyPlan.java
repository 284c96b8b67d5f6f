package io.tagcache.internal.codec.value;

import io.tagcache.internal.codec.Refusal;
import io.tagcache.internal.codec.Shapes;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Instructions for copying a value. A copy allocates only the mutable objects, and shares the immutable ones. */
record CopyPlan(ObjectPlan root, int memos, boolean cyclic, int weight) implements Prototype {

    /** A deeply immutable value, which every caller may have. */
    record Shared(@Nullable Object get, int weight) implements Prototype {
        @Override
        public boolean isShared() {
            return true;
        }
    }

    private static final Object[] NOTHING = {};

    /** Takes over a value that nothing else refers to. Throws a {@link Refusal} if it cannot be copied. */
    static Prototype of(Object value, ObjectGraph graph) {
        if (graph.uncopyable != null) {
            throw graph.uncopyable;
        }
        Planner planner = new Planner();
        if (graph.root == null || graph.root.isShared()) {
            planner.weighShared(value, graph.root);
            return new Shared(value, planner.weight());
        }
        ObjectPlan root = planner.plan(graph.root);
        CopyPlan plan = new CopyPlan(root, planner.memos, graph.cyclic, planner.weight());
        if (graph.needsVerification || graph.cyclic) {
            plan.copy(new GraphAssembler(graph.cyclic, true));
        }
        return plan;
    }

    @Override
    public Object get() {
        return copy(cyclic ? new GraphAssembler(true, false) : null);
    }

    private Object copy(@Nullable GraphAssembler assembler) {
        Object copy = root.build(memos == 0 ? NOTHING : new Object[memos], assembler);
        if (assembler != null) {
            assembler.finish();
        }
        return copy;
    }

    /** Turns nodes into plans, and adds up the heap that the result keeps. */
    private static final class Planner {

        private int memos;
        private long weight = 32;

        ObjectPlan plan(ObjectGraph.Node node) {
            if (node.plan != null) {
                return node.plan;
            }
            int[] places = new int[node.parts.length];
            int count = 0;
            for (int i = 0; i < node.parts.length; i++) {
                ObjectGraph.Node child = node.children[i];
                if (child == null || child.isShared()) {
                    weighShared(node.parts[i], child);
                } else {
                    node.parts[i] = null;
                    places[count++] = i;
                }
            }
            if (count == 0 && node.references == 1 && !node.standsIn && node.shape.hasShallowCopy()) {
                weight += 32 + node.shape.weight(node.value, node.parts.length);
                return new ObjectPlan.Flat(node.shape, node.value);
            }
            int memo = node.references > 1 ? memos++ : -1;
            ObjectPlan[] children = new ObjectPlan[count];
            ObjectPlan plan =
                    new ObjectPlan.FromParts(node.shape, node.parts, Arrays.copyOf(places, count), children, memo);
            node.plan = plan;
            weight += 96 + 4L * node.parts.length + 8L * count;
            for (int i = 0; i < count; i++) {
                children[i] = plan(Objects.requireNonNull(node.children[places[i]]));
            }
            boolean listOfMutables = node.value.getClass() == ArrayList.class && count == node.parts.length;
            return listOfMutables && memo < 0 ? ObjectPlan.FlatList.of(children).orElse(plan) : plan;
        }

        void weighShared(@Nullable Object value, ObjectGraph.@Nullable Node node) {
            if (node == null) {
                weight += value == null ? 0 : Shapes.of(value.getClass()).weight(value, 0);
            } else if (!node.weighed) {
                node.weighed = true;
                weight += node.shape.weight(node.value, node.parts.length);
                Field[] fields = node.shape.fields();
                for (int i = 0; i < node.parts.length; i++) {
                    if (i >= fields.length || !fields[i].getType().isPrimitive()) {
                        weighShared(node.parts[i], node.children[i]);
                    }
                }
            }
        }

        int weight() {
            return (int) Math.min(weight, Integer.MAX_VALUE);
        }
    }
}
