package io.tagcache.jdbc.internal.rules;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.internal.catalogue.Table;
import io.tagcache.jdbc.internal.parse.SqlText;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes and keeps the plans of statements, for one catalogue. It is thread-safe, and its memory is bounded. */
public final class Plans {

    /** About how many bytes each of the two caches may take. */
    private static final int MOST_WEIGHT = 16 << 20;

    /** A shape's nodes and rules take about this many bytes for each of its characters. */
    private static final int WEIGHT_OF_SHAPE = 30;

    private final Schema schema;

    private final Cache<String, Plan> byText = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MOST_WEIGHT)
            .weigher((String sql, Plan plan) -> plan.weight())
            .build();

    private final Cache<String, Analysis> byShape = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MOST_WEIGHT)
            .weigher(
                    (String shape, Analysis analysis) -> 1000 + WEIGHT_OF_SHAPE * Math.min(shape.length(), MOST_WEIGHT))
            .build();

    /**
     * @param catalogue the catalogue, or null if none is known yet
     * @param ignoredTable says by a table's name in lower case whether its reads and writes have no tags
     */
    public Plans(@Nullable Catalogue catalogue, Predicate<String> ignoredTable) {
        this(new Schema(catalogue, ignoredTable, ConcurrentHashMap.newKeySet()));
    }

    private Plans(Schema schema) {
        this.schema = schema;
    }

    /** Returns the plans for another catalogue of the same database. They know the same temporary tables. */
    public Plans with(@Nullable Catalogue catalogue) {
        return new Plans(schema.with(catalogue));
    }

    /** Returns a statement's plan, in time linear in its length. It never throws. */
    public Plan of(String sql) {
        int temporaryCount = schema.temporaryCount();
        Plan plan = byText.getIfPresent(sql);
        if (plan == null || plan.temporaryCount() != temporaryCount) {
            SqlText text = schema.textOf(sql);
            plan = new Plan(
                    text, text.problem() != null ? Analysis.of(text, schema) : analysisOf(text, temporaryCount));
            byText.put(sql, plan);
        }
        return plan;
    }

    private Analysis analysisOf(SqlText text, int temporaryCount) {
        String shape = text.shape();
        Analysis analysis = byShape.getIfPresent(shape);
        if (analysis == null || analysis.temporaryCount != temporaryCount) {
            analysis = Analysis.of(text, schema);
            byShape.put(shape, analysis);
        }
        return analysis;
    }

    /** Returns the plan of any insert, update or delete of a table, as an updatable result set makes. */
    public Plan ofAnyWrite(String table) {
        return new Plan(schema.textOf("update " + schema.dialect().quote(table)), Analysis.ofAnyWrite(table, schema));
    }

    /** Returns the changes that foreign keys may make when a row changes, or null if they may reach any table. */
    public @Nullable List<RowChange> cascadesOf(RowChange change) {
        Effects effects = new Effects(schema);
        Table table = schema.table(change.table());
        Set<String> changed = change.changed;
        if (table != null && change.after == null) {
            effects.reach.cascade(table, Table.Event.DELETE, column -> true);
        }
        if (table != null && (change.before == null) == (change.after == null)) {
            effects.reach.cascade(table, Table.Event.UPDATE, column -> changed == null || changed.contains(column));
        }
        return effects.writesAnything
                ? null
                : effects.rewritten.stream().map(RowChange::ofTable).toList();
    }
}
