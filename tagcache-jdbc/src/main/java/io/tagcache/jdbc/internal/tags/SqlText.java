package io.tagcache.jdbc.internal.tags;

import io.tagcache.jdbc.internal.sql.ParsedSql;
import io.tagcache.jdbc.internal.sql.SqlParser;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** A statement's text, parsed once, with its latest plan. */
public final class SqlText {

    final ParsedSql parsed;
    final SingletonSupplier<String> shown;

    volatile @Nullable Plan plan;

    SqlText(String sql) {
        this(SqlParser.parse(sql), SingletonSupplier.of(() -> SqlReport.withoutValues(sql)));
    }

    SqlText(ParsedSql parsed, SingletonSupplier<String> shown) {
        this.parsed = parsed;
        this.shown = shown;
    }
}
