package io.tagcache.jdbc.internal.catalogue;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads PostgreSQL's catalogue, which every user may read in full. */
final class PostgresqlReader {

    /** Other connections' temporary tables come and go, and are none of this connection's business. */
    private static final String RELATIONS = """
            (select c.oid, c.relname, c.relkind, c.relispartition, c.relrowsecurity, n.nspname
             from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
             where c.relkind in ('r', 'p', 'v', 'm', 'f', 'S') and c.relpersistence <> 't'
             and n.nspname not in ('pg_catalog', 'information_schema', 'pg_toast'))""";

    private static final String TABLES = """
            select c.nspname, c.relname, c.relkind,
                case when c.relkind = 'v' then pg_get_viewdef(c.oid) end,
                case when c.relispartition then
                    (select relname from pg_catalog.pg_class where oid = pg_partition_root(c.oid)) end,
                not c.relispartition and c.relkind <> 'p' and c.oid in (
                    select inhrelid from pg_catalog.pg_inherits union select inhparent from pg_catalog.pg_inherits),
                c.relrowsecurity,
                has_table_privilege(c.oid, 'select') and has_table_privilege(c.oid, 'update')
            from $relations c""";

    private static final String COLUMNS = """
            select c.relname, a.attname, case when b.typtype = 'e' then 'text' else b.typname::text end,
                case when coalesce(o.collisdeterministic, true) then '' else
                    coalesce(to_jsonb(o) ->> 'colllocale', to_jsonb(o) ->> 'colliculocale', o.collcollate::text) end,
                not a.attnotnull, a.attidentity <> '', a.attgenerated <> '',
                coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault),
                greatest(a.atttypmod, t.typtypmod), count(*)
            from $relations c join pg_catalog.pg_attribute a on a.attrelid = c.oid
                join pg_catalog.pg_type t on t.oid = a.atttypid
                join pg_catalog.pg_type b on b.oid = case when t.typtype = 'd' then t.typbasetype else t.oid end
                left join pg_catalog.pg_collation o on o.oid = a.attcollation
                left join pg_catalog.pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
            where a.attnum > 0 and not a.attisdropped and c.relkind <> 'S'
            group by 1, 2, 3, 4, 5, 6, 7, 8, 9 order by min(a.attnum)""";

    /** An index under another collation than its column's does not say which values are equal in a query. */
    private static final String UNIQUES = """
            select c.nspname, c.relname, i.indisprimary,
                i.indisvalid and i.indpred is null and i.indexprs is null
                    and bool_and(a.attcollation = i.indcollation[k]),
                array_agg(a.attname::text)
            from $relations c join pg_catalog.pg_index i on i.indrelid = c.oid
                cross join generate_series(0, i.indnkeyatts - 1) k
                left join pg_catalog.pg_attribute a on a.attrelid = c.oid and a.attnum = i.indkey[k]
            where i.indisunique
            group by 1, 2, 3, i.indexrelid, i.indisvalid, i.indpred is null, i.indexprs is null""";

    private static final String FOREIGN_KEYS = """
            select c.nspname, c.relname, ca.attname, p.nspname, p.relname, pa.attname,
                f.confupdtype not in ('a', 'r'), f.confdeltype not in ('a', 'r'),
                f.convalidated and cardinality(f.conkey) = 1
            from pg_catalog.pg_constraint f join $relations c on c.oid = f.conrelid
                join $relations p on p.oid = f.confrelid
                join pg_catalog.pg_attribute ca on ca.attrelid = f.conrelid and ca.attnum = f.conkey[1]
                join pg_catalog.pg_attribute pa on pa.attrelid = f.confrelid and pa.attnum = any (f.confkey)
            where f.contype = 'f' and f.conparentid = 0""";

    private static final String TRIGGERS = """
            select distinct c.relname, t.tgname, t.tgtype::int, l.lanname, p.proname, p.prosrc, encode(t.tgargs, 'escape')
            from pg_catalog.pg_trigger t join $relations c on c.oid = t.tgrelid
                join pg_catalog.pg_proc p on p.oid = t.tgfoid join pg_catalog.pg_language l on l.oid = p.prolang
            where not t.tgisinternal
            union all select c.relname, 'rule', case r.ev_type when '2' then 16 when '3' then 4 else 8 end, '', '', '', ''
            from pg_catalog.pg_rewrite r join $relations c on c.oid = r.ev_class where r.ev_type <> '1'""";

    private static final String POLICIES = """
            select distinct c.relname, pg_get_expr(p.polqual, p.polrelid)
            from pg_catalog.pg_policy p join $relations c on c.oid = p.polrelid where p.polqual is not null""";

    private static final String ROUTINES = """
            select distinct p.proname, n.nspname in ('pg_catalog', 'information_schema'), l.lanname in ('c', 'internal'),
                p.provolatile, p.proretset or p.prokind in ('a', 'w'),
                case when n.nspname not in ('pg_catalog', 'information_schema') and l.lanname in ('sql', 'plpgsql') then
                    coalesce(pg_get_expr(p.proargdefaults, 0), '') || ';' || case when p.prosrc <> '' then p.prosrc
                    else substring(pg_get_functiondef(p.oid) from '\\n(?:BEGIN ATOMIC|RETURN ).*') end end
            from pg_catalog.pg_proc p join pg_catalog.pg_language l on l.oid = p.prolang
                join pg_catalog.pg_namespace n on n.oid = p.pronamespace
            where p.prorettype <> 'pg_catalog.trigger'::regtype""";

    /** The bits of {@code pg_trigger.tgtype}. */
    private static final Map<Table.Event, Integer> EVENT_BITS =
            Map.of(Table.Event.INSERT, 4, Table.Event.DELETE, 8, Table.Event.UPDATE, 16, Table.Event.TRUNCATE, 32);

    private static final int BEFORE_BIT = 2;

    /** Trigger functions in C that set only the column that their first argument names. */
    private static final Set<String> COLUMN_SETTERS =
            Set.of("moddatetime", "insert_username", "tsvector_update_trigger", "tsvector_update_trigger_column");

    /** ICU locales under which ASCII text is equal only if its letters and digits are, in either case. */
    private static final Pattern PLAIN_LOCALE = Pattern.compile("(?i)(?!.*(-kn|numeric))(und|en|)([-_@].*)?");

    /** What a type's modifier has on top of its length. */
    private static final int HEADER = 4;

    private final Drafts drafts;
    private boolean backslashEscapes;

    PostgresqlReader(Drafts drafts) {
        this.drafts = drafts;
    }

    Catalogue read() throws SQLException {
        query("show standard_conforming_strings", row -> backslashEscapes = "off".equals(row.getString(1)));
        query(TABLES, this::table);
        query(COLUMNS, this::column);
        query(UNIQUES, this::unique);
        query(
                FOREIGN_KEYS,
                row -> drafts.foreignKey(
                        new Table.Location(row.getString(1), row.getString(2)),
                        row.getString(3),
                        new Table.Location(row.getString(4), row.getString(5)),
                        row.getString(6),
                        new Drafts.ForeignKeyRules(row.getBoolean(7), row.getBoolean(8), row.getBoolean(9))));
        query(TRIGGERS, this::trigger);
        query(POLICIES, row -> drafts.table(row.getString(1)).definitions.add(row.getString(2)));
        query(ROUTINES, this::routine);
        return drafts.finish(Dialect.POSTGRESQL, backslashEscapes);
    }

    private void query(String sql, Drafts.RowHandler handler) throws SQLException {
        drafts.query(sql.replace("$relations", RELATIONS), handler);
    }

    private void table(ResultSet row) throws SQLException {
        String root = row.getString(5);
        Table.Kind kind = switch (row.getString(3)) {
            case "v" -> Table.Kind.VIEW;
            case "f", "S" -> Table.Kind.FOREIGN;
            default ->
                root != null ? Table.Kind.PARTITION : row.getBoolean(6) ? Table.Kind.ENTANGLED : Table.Kind.TABLE;
        };
        TableDraft table =
                drafts.table(row.getString(2)).at(new Table.Location(row.getString(1), row.getString(2)), kind);
        if (root != null) {
            table.roots.add(Drafts.lower(root));
        }
        if (row.getString(4) != null) {
            table.definitions.add(row.getString(4));
        }
        table.mark(Table.Trait.PARTITIONED, row.getString(3).equals("p"));
        table.mark(Table.Trait.ROW_SECURITY, row.getBoolean(7));
        table.mark(Table.Trait.NOT_LOCKABLE, !row.getBoolean(8));
    }

    private void column(ResultSet row) throws SQLException {
        int modifier = row.getInt(9) - HEADER;
        String locale = String.valueOf(row.getString(4));
        ValueType type = switch (row.getString(3)) {
            case "int2", "int4", "int8" -> ValueType.INTEGER;
            case "numeric" ->
                modifier < 0 ? ValueType.OTHER : (modifier & 0xffff) == 0 ? ValueType.INTEGER : ValueType.DECIMAL;
            case "uuid" -> ValueType.UUID;
            case "bool" -> ValueType.BOOLEAN;
            case "text", "varchar", "bpchar" ->
                locale.isEmpty()
                        ? ValueType.TEXT
                        : PLAIN_LOCALE.matcher(locale).matches() ? ValueType.FOLDED_TEXT : ValueType.OTHER_TEXT;
            case "citext" -> ValueType.FOLDED_TEXT;
            case "date", "time", "timestamp", "timestamptz" -> ValueType.TEMPORAL;
            default -> ValueType.OTHER;
        };
        String defaultValue = row.getString(8);
        boolean counts = row.getBoolean(6) || (defaultValue != null && defaultValue.startsWith("nextval("));
        Column column = new Column(
                Drafts.lower(row.getString(2)),
                row.getString(2),
                type,
                row.getBoolean(5),
                row.getBoolean(7) ? Column.Filling.COMPUTED : counts ? Column.Filling.COUNTER : Column.Filling.DEFAULT,
                counts ? null : defaultValue,
                Long.MIN_VALUE,
                type.isText() && modifier > 0 ? modifier : Long.MAX_VALUE);
        drafts.table(row.getString(1)).column(column, row.getInt(10));
    }

    private void unique(ResultSet row) throws SQLException {
        TableDraft table = drafts.table(row.getString(2));
        if (row.getBoolean(4)) {
            List<String> columns = List.of((String[]) row.getArray(5).getArray());
            table.unique(new Table.Location(row.getString(1), row.getString(2)), columns, row.getBoolean(3));
        } else {
            table.traits.add(Table.Trait.OTHER_UNIQUES);
        }
    }

    private void trigger(ResultSet row) throws SQLException {
        String body = null;
        if (row.getString(4).equals("plpgsql")) {
            body = row.getString(6);
        } else if (COLUMN_SETTERS.contains(row.getString(5))) {
            body = "new." + Dialect.POSTGRESQL.quote(row.getString(7).split("\\\\000", -1)[0]) + " := null";
        } else if (row.getString(5).equals("suppress_redundant_updates_trigger")) {
            body = "";
        }
        int type = row.getInt(3);
        for (Table.Event event : Table.Event.values()) {
            if ((type & EVENT_BITS.getOrDefault(event, 0)) != 0) {
                drafts.trigger(
                        row.getString(1), row.getString(2), new Table.Trigger(event, (type & BEFORE_BIT) != 0, body));
            }
        }
    }

    private void routine(ResultSet row) throws SQLException {
        Routine.Origin origin = row.getBoolean(2)
                ? Routine.Origin.BUILT_IN
                : row.getBoolean(3) ? Routine.Origin.NATIVE : Routine.Origin.USER;
        Routine.Promise promise = switch (row.getString(4)) {
            case "i" -> Routine.Promise.COMPUTES;
            case "s" -> Routine.Promise.READS;
            default -> Routine.Promise.NONE;
        };
        drafts.routine(row.getString(1), new Routine(origin, promise, row.getString(6), row.getBoolean(5)));
    }
}
