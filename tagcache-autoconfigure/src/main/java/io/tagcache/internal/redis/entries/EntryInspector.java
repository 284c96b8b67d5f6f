package io.tagcache.internal.redis.entries;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.redis.log.LocalNode;
import io.tagcache.internal.store.Header;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Looks at entries without fetching their values, and removes single ones. */
public final class EntryInspector {
    private final LocalNode self;
    private final EntryFormat format;
    private final Validator validator;

    public EntryInspector(LocalNode self, EntryFormat format, Validator validator) {
        this.self = self;
        this.format = format;
        this.validator = validator;
    }

    public CompletableFuture<Optional<StoredEntry>> fetch(Pipeline pipeline, String id) {
        return pipeline.run(new ScriptStep(Script.INSPECT, id)
                        .on(id, KeyLayout.ENTRY)
                        .weighing(2))
                .thenApply(reply -> Optional.ofNullable(format.header(reply.data(), (int) reply.code()))
                        .map(header -> new StoredEntry(id, header, reply.data())));
    }

    /** Gives the {@link Validator}'s verdict. */
    public CompletableFuture<String> judge(Pipeline pipeline, StoredEntry entry) {
        return validator.judge(pipeline, entry, self.follower.isLeased(System.nanoTime()));
    }

    /** Gives the header of the entry if it is valid. */
    public CompletableFuture<Optional<Header>> validHeader(Pipeline pipeline, String id) {
        return fetch(pipeline, id)
                .thenCompose(found -> found.isEmpty()
                        ? completedFuture(Optional.empty())
                        : judge(pipeline, found.get())
                                .thenApply(verdict -> found.map(StoredEntry::header)
                                        .filter(header -> verdict.equals(Validator.VALID))));
    }

    /** Removes one write of an entry. One that has been filled again meanwhile stays, as does a young one that has been promoted. */
    public static CompletableFuture<ScriptStep.Reply> remove(
            Pipeline pipeline, String id, Header header, boolean young) {
        return pipeline.run(new ScriptStep(Script.REMOVE, id, ScriptStep.token(header.token()), young ? 1 : 0)
                .on(id, KeyLayout.ENTRY));
    }
}
