-- Changes that wait to be evicted. A row with neither old nor new rows stands for its whole table,
-- and one with no table for all tables.
create table if not exists ${schema}.tagcache_journal (
  id bigint generated always as identity primary key,
  writer bigint,
  table_schema text,
  table_name text,
  old_rows text[],
  new_rows text[]
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
----
-- One row: which cache empties the journal, and a digest of the schema as that cache last saw it.
create table if not exists ${schema}.tagcache_journal_state (
  id int primary key,
  reader bigint not null,
  fingerprint text not null
);
----
insert into ${schema}.tagcache_journal_state values (1, 0, '') on conflict do nothing;
----
-- Row security keeps out the roles that default privileges would let in.
do $$
declare
  name text;
begin
  foreach name in array array['tagcache_journal', 'tagcache_journal_state'] loop
    if not exists (select from pg_policies
        where schemaname = ${schemaText} and tablename = name and policyname = ${userText}) then
      execute format('alter table %I.%I enable row level security', ${schemaText}, name);
      execute format('create policy %3$I on %1$I.%2$I to %3$I using (true)', ${schemaText}, name, ${userText});
      execute format('grant select, insert, update, delete on %I.%I to %I', ${schemaText}, name, ${userText});
    end if;
  end loop;
end $$;
----
-- Runs once for each statement that writes, with the rights of its owner, so that a writer needs none.
create or replace function ${schema}.tagcache_journal_write() returns trigger
language plpgsql security definer
set search_path = pg_catalog, pg_temp set extra_float_digits = 3 set bytea_output = hex set datestyle = iso
as $$
declare
  olds text[];
  news text[];
  last bigint;
  reach bigint;
begin
  if to_regclass(${journalText}) is null then
    return null;
  end if;
  if tg_op <> 'TRUNCATE' then
    -- This block only reads, so it takes no transaction id of its own.
    begin
      if tg_op <> 'INSERT' then
        olds := array(select case when pg_column_size(r.*) <= 262144 then record_out(r.*)::text end
                      from tagcache_old r limit 201);
      end if;
      if tg_op <> 'DELETE' then
        news := array(select case when pg_column_size(r.*) <= 262144 then record_out(r.*)::text end
                      from tagcache_new r limit 201);
      end if;
      if cardinality(coalesce(olds, news)) = 0 then
        return null;
      elsif cardinality(coalesce(olds, news)) > 200 or pg_column_size(olds || news) > 524288 then
        olds := null;
        news := null;
      end if;
    exception when others then
      olds := null;
      news := null;
    end;
  end if;
  insert into ${schema}.tagcache_journal (writer, table_schema, table_name, old_rows, new_rows)
  values (txid_current(), tg_table_schema, tg_table_name, olds, news) returning id into last;

  -- All but the newest 10,000 rows are folded into one for each table. A serializable writer must not read the journal,
  -- since that could make it fail.
  if last % 101 = 0 and current_setting('transaction_isolation') <> 'serializable' then
    -- Most folds do not look far back, where they would walk over the rows that a long transaction has deleted.
    reach := case 0 when last % 1030301 then last when last % 10201 then 100000 else 1000 end;
    begin
      with old as (
        select id, table_schema, table_name from ${schema}.tagcache_journal
        where id between last - 10000 - reach and last - 10000 order by id limit 20000 for update skip locked
      ), tables as (
        select min(id) id, count(*) over () > 500 too_many, min(min(id)) over () oldest
        from old group by table_schema, table_name
      ), kept as (
        update ${schema}.tagcache_journal j
        set writer = null, old_rows = null, new_rows = null, table_name = case when not too_many then table_name end
        from tables where j.id = tables.id and (not too_many or j.id = oldest) returning j.id
      )
      delete from ${schema}.tagcache_journal where id = any (array(select id from old except select id from kept));
    exception when others then
      null;
    end;
  end if;
  return null;
end $$;
----
revoke all on function ${schema}.tagcache_journal_write() from public;
