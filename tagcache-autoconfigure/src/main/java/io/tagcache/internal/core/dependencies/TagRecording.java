package io.tagcache.internal.core.dependencies;

import io.tagcache.CacheTags;
import io.tagcache.internal.store.TagIds;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records tags by standing on the thread as a load, which every hit looks for anyway. */
public final class TagRecording implements CacheTags.Recording {

    private static final ThreadLocal<@Nullable TagRecording> INNERMOST = new ThreadLocal<>();

    private final Load load = Load.forRecording(CurrentLoad.ofCaller());
    private final @Nullable Load outerLoad = CurrentLoad.bind(load);
    private final @Nullable TagRecording outer = INNERMOST.get();
    private final Thread thread = Thread.currentThread();
    private volatile boolean closed;

    private TagRecording() {}

    /** Begins a recording on this thread. */
    public static TagRecording begin() {
        TagRecording recording = new TagRecording();
        INNERMOST.set(recording);
        return recording;
    }

    @Override
    public Set<String> tags() {
        Collected collected = load.collected();
        Set<String> tags = Stream.concat(collected.inherited().stream(), TagIds.ofTags(collected.added()).stream())
                .filter(TagIds::isTag)
                .map(TagIds::describe)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        return Collections.unmodifiableSet(tags);
    }

    @Override
    public void close() {
        if (!closed && !thread.equals(Thread.currentThread())) {
            throw new IllegalStateException("Close a recording of tags on the thread that began it");
        }
        closed = true;
        load.leaveThreads();
        // A recording that is closed before one inside it leaves the thread together with that one.
        for (TagRecording last = INNERMOST.get(); last != null && last.closed; last = last.outer) {
            Load bound = CurrentLoad.bind(last.outerLoad);
            if (!last.load.equals(bound)) {
                CurrentLoad.bind(bound);
            }
            INNERMOST.set(last.outer);
        }
    }
}
