package io.tagcache.benchmarks.app;

/**
 * What one row measures.
 *
 * @param work what the callers do
 * @param call the interface through which they read
 * @param shape the kind of value of {@link Call#SHAPED}
 * @param store where the entries are kept
 * @param near whether a two-level cache uses its in-process tier
 * @param nearMegabytes the size of that tier
 * @param bytes the size of a value
 * @param tags the number of tags of {@link Call#TAG_LIST}; the other calls have theirs in annotations
 * @param keys the number of entries
 * @param readEvery one entry in this many is read
 * @param evictEvery one call in this many evicts, under {@link Work#MIXED}
 * @param threads the number of callers, which are spread over the nodes
 * @param virtual whether the callers are virtual threads, on JDK 25
 * @param nodes the number of application contexts
 */
public record Scenario(
        Work work,
        Call call,
        Shape shape,
        Store store,
        boolean near,
        int nearMegabytes,
        int bytes,
        int tags,
        int keys,
        int readEvery,
        int evictEvery,
        int threads,
        boolean virtual,
        int nodes) {

    private static final String BASE_CASE =
            "work=hit call=plain shape=beans store=redis near=true nearMegabytes=64 bytes=1024 tags=3 keys=2000"
                    + " readEvery=1 evictEvery=100 threads=1 virtual=false nodes=1";

    /** Returns the base case with settings such as {@code "near=false threads=32"}. A later one wins. */
    public static Scenario parse(String settings) {
        return Settings.parse(BASE_CASE + " " + settings, Scenario.class);
    }

    /** Returns the text that {@link #parse} reads. */
    public String settings() {
        return Settings.format(this);
    }

    Scenario with(String settings) {
        return parse(settings() + " " + settings);
    }

    /** Returns how many values the in-process tier has room for. */
    int nearEntries() {
        return (nearMegabytes << 20) / bytes;
    }

    /** Returns whether the work needs JPA, a database or Kotlin, which the other rows run without. */
    public boolean needsFullClassPath() {
        return runsSql() || call == Call.SUSPEND || (call == Call.SHAPED && shape == Shape.PAGE);
    }

    /** Returns whether the application has a database, whose SQL tagcache follows. */
    boolean runsSql() {
        return call == Call.DERIVED || call == Call.NAMED || work.isStatement();
    }

    /** Returns whether every hit is served in process. */
    public boolean hitsInProcess() {
        return store == Store.LOCAL || (near && keys <= nearEntries());
    }

    /** Returns whether the measured calls wait for Redis. */
    public boolean touchesRedis() {
        return store != Store.LOCAL && !(work == Work.HIT && hitsInProcess());
    }

    /** What the callers do. */
    public enum Work {
        /** Read cached keys at random. */
        HIT,
        /** Read a new key each time. */
        FILL,
        /** Read keys with a Zipf distribution, and now and then evict the key's item. */
        MIXED,
        /** Evict the tag that all entries share. */
        EVICT,
        /** Cache every key, to see how much memory Redis takes. */
        MEMORY,
        /** Start the application and make one call. */
        START,
        /** Read a row by key, with auto-commit and a connection from the pool each time. */
        QUERY,
        /** The same, ten times in each transaction, which keeps the tags for later loads. */
        QUERY_IN_TRANSACTION,
        /** Update a row by key, a thousand times in each transaction. */
        UPDATE;

        /** Returns whether the figure is the time of one SQL statement. */
        public boolean isStatement() {
            return this == QUERY || this == QUERY_IN_TRANSACTION || this == UPDATE;
        }
    }

    /** Where the entries are kept. */
    public enum Store {
        REDIS,
        /** One Redis server, behind a proxy that adds 1 ms to each round trip. */
        DELAYED,
        /** A Redis Cluster of three masters. */
        CLUSTER,
        /** In process only. */
        LOCAL
    }
}
