package io.tagcache.sample.xray;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a visitor's own change did to the page. A block that has none of its tags may be a miss too, since others evict.
 *
 * @param evicted the tags that the change evicted
 * @param blocks the blocks of the page that followed it
 */
public record Effect(List<String> evicted, List<XRay.Block<?>> blocks) {

    /** Returns the evicted tags that the block has. */
    public List<String> tagsOn(XRay.Block<?> block) {
        return Stream.concat(block.entry().tags().stream(), block.entry().inheritedTags().stream())
                .filter(evicted::contains)
                .toList();
    }

    /** Returns the evicted tags that are on the page. A write also evicts tags for queries that the page does not make. */
    public List<String> tags() {
        return blocks.stream()
                .flatMap(block -> tagsOn(block).stream())
                .distinct()
                .toList();
    }

    public long ownMisses() {
        return misses().filter(block -> !tagsOn(block).isEmpty()).count();
    }

    public long otherMisses() {
        return misses().count() - ownMisses();
    }

    private Stream<XRay.Block<?>> misses() {
        return blocks.stream().filter(block -> !block.hit());
    }
}
