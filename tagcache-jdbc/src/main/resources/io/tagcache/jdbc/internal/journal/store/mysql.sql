-- Changes that wait to be evicted. A row with neither an old nor a new row stands for its whole table,
-- and one with no table for all tables.
create table if not exists ${schema}.tagcache_journal (
  id bigint not null auto_increment primary key,
  writer bigint unsigned,
  table_schema varchar(64),
  table_name varchar(64),
  old_rows mediumtext character set ascii,
  new_rows mediumtext character set ascii
) engine = InnoDB, character set utf8mb4 collate utf8mb4_bin;
----
-- One row: which cache empties the journal, and a digest of the schema as that cache last saw it.
create table if not exists ${schema}.tagcache_journal_state (
  id int not null primary key,
  reader bigint not null,
  fingerprint varchar(100) not null
) engine = InnoDB;
----
insert ignore into ${schema}.tagcache_journal_state values (1, 0, '');
----
-- While no node empties the journal, all but its newest 10,000 rows are folded into one for each table.
-- That locks only old rows, and no gap into which a writer inserts.
create procedure if not exists ${schema}.tagcache_journal_fold(newest bigint, reach bigint)
modifies sql data
begin
  declare row_id, oldest bigint;
  declare row_table char(33) character set ascii;
  declare seen text character set ascii default '';
  declare snapshots boolean default ${snapshotIsolation};
  -- Without its alias the table would be the trigger's own, and "skip locked" would have no effect.
  declare old_ones cursor for
    select id, concat(left(sha2(concat_ws('.', table_schema, table_name), 256), 32), ',')
    from ${schema}.tagcache_journal unlocked force index (primary)
    where id between newest - 10000 - reach and newest - 10000 order by id limit 20000 for update skip locked;
  declare exit handler for not found set ${snapshotIsolation} = snapshots;
  declare exit handler for sqlexception begin set ${snapshotIsolation} = snapshots; resignal; end;
  -- MariaDB's snapshot isolation would fail a writer for a row that another has folded meanwhile.
  set ${snapshotIsolation} = false;
  open old_ones;
  loop
    fetch old_ones into row_id, row_table;
    set oldest = coalesce(oldest, row_id);
    if locate(row_table, seen) > 0 then
      delete from ${schema}.tagcache_journal where id = row_id;
    elseif length(seen) < 500 * 33 then
      set seen = concat(seen, row_table);
      update ${schema}.tagcache_journal set writer = null, old_rows = null, new_rows = null where id = row_id;
    else
      update ${schema}.tagcache_journal set table_name = null where id = oldest;
      delete from ${schema}.tagcache_journal where id = row_id;
    end if;
  end loop;
end;
