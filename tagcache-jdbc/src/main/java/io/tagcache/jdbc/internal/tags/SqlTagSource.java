package io.tagcache.jdbc.internal.tags;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.jdbc.internal.schema.Schema;
import io.tagcache.jdbc.internal.sql.SqlParser;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What all the followed connections of an application share, and what the cache knows them by. */
public final class SqlTagSource implements TagSource {

    /** After this long, DDL from outside is noticed, and a statement that was slow to parse gets another try. */
    private static final Duration MEMORY = Duration.ofMinutes(5);

    private static final int PARSED_BYTES = 16 << 20;
    private static final int MOST_ROWS_OF_LOAD = 2000;
    /** Each load in a transaction copies what that has read, so this is the lower limit. */
    private static final int MOST_ROWS_HELD = 100;

    final CacheLink link;
    final Predicate<String> ignored;
    final SqlReport report = new SqlReport();

    private final Cache<String, SqlText> texts = Caffeine.newBuilder()
            .maximumWeight(PARSED_BYTES)
            .<String, SqlText>weigher((sql, text) -> 2000 + 8 * sql.length())
            .expireAfterWrite(MEMORY)
            .executor(Runnable::run)
            .build();

    /** What was read while each of Spring's transactions, persistence contexts and MyBatis sessions was on a thread. */
    private final Map<Object, ReadSet> held = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Object, ReadSet>build()
            .asMap();

    private volatile Generation generation;

    /** Takes a test for the tables, by their names in lower case, that are not followed. */
    public SqlTagSource(CacheLink link, Predicate<String> ignored) {
        this.link = link;
        this.ignored = ignored;
        this.generation = newGeneration();
    }

    /** Begins to give tags to a manager's loads, and to evict through it. */
    public void connect(DerivedTags cache) {
        cache.use(this);
        link.connect(cache);
    }

    public SqlText text(String sql) {
        SqlText text = sql.length() > SqlParser.MOST_CHARACTERS ? new SqlText(sql) : texts.getIfPresent(sql);
        if (text == null) {
            // Not computed inside the cache, where a slow parse would hold up other statements.
            text = new SqlText(sql);
            texts.put(sql, text);
        }
        return text;
    }

    /** Returns the current metadata of the database that has this URL. */
    Schema schemaOf(String url) {
        Generation current = generation;
        if (current.getAsBoolean()) {
            current = newGeneration();
            generation = current;
        }
        Schema schema = current.schemas.getIfPresent(url);
        Generation owner = current;
        return schema != null ? schema : current.schemas.get(url, key -> new Schema(owner));
    }

    /** Forgets all metadata. The log says the same, but not while Redis is away. */
    void schemaChanged() {
        generation.ended = true;
    }

    /** Evicts all derived tags and all metadata, after changes that were made unseen. */
    public void evictEverything() {
        link.require();
        schemaChanged();
        List<String> tags = List.of(SqlTags.SCHEMA, SqlTags.ALL);
        DerivedTags cache = link.getOrOwe(tags);
        if (cache != null) {
            cache.evict(tags, List.of(), false);
        }
    }

    private Generation newGeneration() {
        DerivedTags cache = link.get();
        return new Generation(cache == null ? () -> link.get() != null : cache.watch(SqlTags.SCHEMA));
    }

    /** Returns the sets of the loads that are running on this thread. */
    @SuppressWarnings("unchecked") // The cache has no reads but those that beginLoad gave it.
    List<ReadSet> loads() {
        DerivedTags cache = link.get();
        return cache == null ? List.of() : (List<ReadSet>) (List<?>) cache.runningLoads();
    }

    /** Returns the sets of what is bound to this thread and may give data again with no SQL. */
    List<ReadSet> holders() {
        List<ReadSet> sets = new ArrayList<>(2);
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof ResourceHolder) {
                sets.add(held.computeIfAbsent(resource, holder -> new ReadSet(MOST_ROWS_HELD)));
            }
        }
        return sets;
    }

    @Override
    public Reads beginLoad() {
        ReadSet reads = new ReadSet(MOST_ROWS_OF_LOAD);
        holders().forEach(reads::addAll);
        return reads;
    }

    @Override
    public void readUnseen() {
        loads().forEach(ReadSet::addUnseen);
        holders().forEach(ReadSet::addUnseen);
    }

    @Override
    public String commonTag() {
        return SqlTags.ALL;
    }

    @Override
    public Collection<String> carriedWith(String tag) {
        return SqlTags.carriedWith(tag);
    }

    @Override
    public Collection<String> evictedWith(String tag) {
        return SqlTags.evictedWith(tag);
    }

    @Override
    public SqlReport.Summary report() {
        return report.summary();
    }

    /** The metadata of all databases between two changes to any of them. It says whether it is outdated. */
    private static final class Generation implements BooleanSupplier {

        final Cache<String, Schema> schemas = Caffeine.newBuilder()
                .maximumSize(1000)
                .expireAfterWrite(MEMORY)
                .executor(Runnable::run)
                .build();
        volatile boolean ended;
        private final BooleanSupplier evicted;

        Generation(BooleanSupplier evicted) {
            this.evicted = evicted;
        }

        @Override
        public boolean getAsBoolean() {
            return ended || evicted.getAsBoolean();
        }
    }
}
