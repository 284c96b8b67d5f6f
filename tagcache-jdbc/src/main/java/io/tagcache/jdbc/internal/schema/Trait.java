package io.tagcache.jdbc.internal.schema;

import java.util.Locale;

/** What {@code DatabaseMetaData} cannot tell about a table or a function, and the database's own catalogue can. */
public enum Trait {
    /** A write to the table may change others, through a trigger or a rule. */
    TRIGGER,
    /** The table's rows belong to another table too, or depend on one. */
    LINKED,
    /** A write to the table is seen at once, and is not undone by a rollback. */
    NO_TRANSACTIONS,
    READING_FUNCTION,
    WRITING_FUNCTION;

    /** A partition counts as linked, and its triggers and foreign keys as triggers of its root. */
    private static final String POSTGRESQL = """
            select c.relname::text, 'TRIGGER' from pg_catalog.pg_class c where c.oid in (
                select coalesce(pg_partition_root(tgrelid), tgrelid) from pg_catalog.pg_trigger where not tgisinternal
                union select ev_class from pg_catalog.pg_rewrite where ev_type <> '1'
                union select pg_partition_root(confrelid) from pg_catalog.pg_constraint
                    where contype = 'f' and conparentid = 0 and pg_partition_root(confrelid) <> confrelid)
            union select c.relname::text, 'LINKED' from pg_catalog.pg_class c
                where c.oid in (select inhrelid from pg_catalog.pg_inherits)
                or (c.relkind = 'r' and c.oid in (select inhparent from pg_catalog.pg_inherits))
                or c.oid in (select polrelid from pg_catalog.pg_policy p where polqual::text like '%SUBLINK%'
                    or p.oid in (select objid from pg_catalog.pg_depend
                        where classid = 'pg_policy'::regclass and refclassid = 'pg_proc'::regclass))
            union select p.proname::text, case when p.provolatile = 'v' and l.lanname not in ('c', 'internal')
                    then 'WRITING_FUNCTION' else 'READING_FUNCTION' end
                from pg_catalog.pg_proc p join pg_catalog.pg_language l on l.oid = p.prolang
                join pg_catalog.pg_namespace n on n.oid = p.pronamespace
                where p.provolatile <> 'i' and (n.nspname not in ('pg_catalog', 'information_schema')
                    or p.proname ~ '_to_xml|^ts_stat$|^ts_rewrite$')
            """;

    private static final String MYSQL = """
            select event_object_table, 'TRIGGER' from information_schema.triggers where event_object_schema <> 'sys'
            union select table_name, 'NO_TRANSACTIONS' from information_schema.tables
                where engine in ('MyISAM', 'Aria', 'MEMORY', 'CSV', 'ARCHIVE', 'MRG_MyISAM')
                and table_schema not in ('information_schema', 'mysql', 'performance_schema', 'sys')
            union select table_name, 'LINKED' from information_schema.tables
                where engine in ('MRG_MyISAM', 'FEDERATED', 'CONNECT', 'SPIDER')
            union select routine_name, case when sql_data_access in ('NO SQL', 'READS SQL DATA')
                    then 'READING_FUNCTION' else 'WRITING_FUNCTION' end
                from information_schema.routines where routine_type = 'FUNCTION' and routine_schema <> 'sys'
            """;

    private static final String STANDARD = """
            select event_object_table, 'TRIGGER' from information_schema.triggers
            union select routine_name, case when is_deterministic = 'YES'
                    then 'READING_FUNCTION' else 'WRITING_FUNCTION' end
                from information_schema.routines
            """;

    /** Returns a query for a product, whose rows have a name and a trait. */
    static String queryFor(String product) {
        return switch (product.toLowerCase(Locale.ROOT)) {
            case "postgresql" -> POSTGRESQL;
            case "mysql", "mariadb" -> MYSQL;
            default -> STANDARD;
        };
    }
}
