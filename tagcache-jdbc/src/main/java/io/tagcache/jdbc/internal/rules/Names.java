package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the columns that names stand for, in a block and the blocks around it. */
final class Names {

    private Names() {}

    /**
     * Returns the column that a name surely stands for, or null.
     *
     * @param visible the block's uses that the name can see
     */
    static Use.@Nullable Ref resolve(List<Node> parts, Block block, List<Use> visible) {
        if (parts.isEmpty()) {
            return null;
        }
        String column = parts.get(parts.size() - 1).name();
        List<Use> candidates;
        if (parts.size() == 1) {
            boolean mayBeAnothers = block.mergesColumns && block.uses.stream().anyMatch(use -> use.table == null);
            candidates = mayBeAnothers
                    ? List.of()
                    : block.uses.stream().filter(use -> has(use, column)).toList();
        } else {
            Node qualifier = parts.get(parts.size() - 2);
            candidates = qualified(qualifier.name(), block);
            if (candidates.size() > 1 && parts.size() == 2) {
                // The innermost hides the others, unless the database tells them apart by case.
                candidates =
                        candidates.stream().filter(use -> use.block == block).toList();
                if (candidates.size() == 1
                        && !sameSpelling(candidates.get(0).source.visibleName(), qualifier)) {
                    return null;
                }
            }
        }
        Use use = candidates.size() == 1 ? candidates.get(0) : null;
        return use != null && has(use, column) && (use.block != block || visible.contains(use))
                ? new Use.Ref(use, column)
                : null;
    }

    private static boolean sameSpelling(Node alias, Node qualifier) {
        return alias.spelled().equals(qualifier.spelled());
    }

    private static boolean has(Use use, String column) {
        return use.columns.contains(column) || use.outputs.containsKey(column);
    }

    /** Returns the uses that a qualifier may mean. */
    static List<Use> qualified(String qualifier, Block block) {
        return inScope(block)
                .filter(use -> use.source.visibleName().name().equals(qualifier))
                .toList();
    }

    private static Stream<Use> inScope(Block block) {
        return block.outer == null ? block.uses.stream() : Stream.concat(block.uses.stream(), inScope(block.outer));
    }

    /**
     * Returns every column that a name may stand for.
     *
     * @param harmless whether it may also be something else, such as a keyword or an alias
     */
    static List<Use.Ref> candidates(List<Node> parts, Block block, boolean harmless) {
        String last = parts.get(parts.size() - 1).name();
        List<Use.Ref> refs = new ArrayList<>();
        boolean qualified =
                parts.size() > 1 && !qualified(parts.get(0).name(), block).isEmpty();
        for (int i = qualified ? 1 : 0; i < parts.size(); i++) {
            // Any other part may be the column, since those after it may be its fields.
            String name = parts.get(i).name();
            List<Use> owners = i == 0
                    ? inScope(block).toList()
                    : qualified(parts.get(i - 1).name(), block);
            for (Use use : owners) {
                if (has(use, name)) {
                    refs.add(new Use.Ref(use, name));
                } else if (i > 0) {
                    refs.add(new Use.Ref(use, Use.ALL_COLUMNS));
                }
            }
        }
        if (parts.size() == 1) {
            // A use's own name stands for its whole row. A name that is nowhere may be a column that is new.
            List<Use> whole = qualified(last, block);
            (refs.isEmpty() && whole.isEmpty() && !harmless ? inScope(block).toList() : whole)
                    .forEach(use -> refs.add(new Use.Ref(use, Use.ALL_COLUMNS)));
            inScope(block).filter(use -> use.columns.isEmpty()).forEach(use -> refs.add(new Use.Ref(use, last)));
        }
        return refs;
    }
}
