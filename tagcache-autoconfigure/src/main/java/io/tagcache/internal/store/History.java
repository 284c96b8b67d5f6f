package io.tagcache.internal.store;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What the log still knows of all nodes' evictions. It is for people to look at, and is empty in an outage. */
public interface History {

    /** Gives the newest records, the last one first. */
    CompletableFuture<List<Eviction>> recent(int limit);

    /** Gives the last record that has the id, with that id alone. */
    CompletableFuture<Optional<Eviction>> last(String id);

    /** Gives ids whose eviction has ended an entry under one of these keys, in any scope. */
    CompletableFuture<List<String>> causes(List<String> keyIds);

    /**
     * One record of the log.
     *
     * @param seq its number, which is higher for a later record
     * @param at when it was logged
     * @param ids what it evicted
     */
    record Eviction(long seq, Instant at, List<String> ids) {}
}
