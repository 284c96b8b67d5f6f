with recursive journal as (
  select p.oid, p.xmin from pg_proc p join pg_namespace n on n.oid = p.pronamespace
  where n.nspname = ? and p.proname = 'tagcache_journal_write'
), above_foreign as (
  select inhparent as oid from pg_inherits join pg_foreign_table on ftrelid = inhrelid
  union select inhparent from pg_inherits join above_foreign on above_foreign.oid = inhrelid
)
select s.nspname, c.relname,
  case when c.relkind = 'm' then 'it is a materialized view'
       when c.relkind = 'f' then 'it is a foreign table'
       when c.oid in (select oid from above_foreign) then 'it has a foreign partition'
       when c.oid in (select srrelid from pg_subscription_rel) then 'logical replication writes to it'
       when not has_any_column_privilege(c.oid, 'select') and not exists (
           select from pg_trigger t join journal j on j.oid = t.tgfoid where tgrelid = c.oid) and not c.relispartition
         then 'the application''s user may not read it'
  end,
  array(select attname::text from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum),
  array(select tgname::text from pg_trigger t join journal j on j.oid = t.tgfoid where tgrelid = c.oid and tgenabled = 'A'),
  array(select unnest(array[n.nspname::text, o.relname::text, r.is_parent::text])
        from (select inhparent as other, true as is_parent from pg_inherits where inhrelid = c.oid
              union all select inhrelid, false from pg_inherits where inhparent = c.oid) r
        join pg_class o on o.oid = r.other join pg_namespace n on n.oid = o.relnamespace order by o.oid),
  c.relkind = 'v',
  md5(concat(c.oid, c.relrowsecurity, (select xmin from journal),
    array(select xmin::text from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum),
    array(select xmin::text from pg_trigger where tgrelid = c.oid order by oid),
    array(select xmin::text from pg_rewrite where ev_class = c.oid order by oid),
    array(select xmin::text from pg_policy where polrelid = c.oid order by oid))),
  exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
from pg_class c join pg_namespace s on s.oid = c.relnamespace
where c.relkind in ('r', 'p', 'm', 'f', 'v') and s.nspname !~ '^pg_' and s.nspname <> 'information_schema'
order by 1, 2
