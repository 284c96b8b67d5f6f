-- On MySQL an event folds the journal, since "skip locked" may have no effect in a trigger there.
create event if not exists ${schema}.tagcache_journal_fold on schedule every 5 second do
begin
  declare newest, was bigint;
  declare size bigint default 0;
  if is_free_lock(${lock}) then
    repeat
      set was = size;
      select max(id), count(*) into newest, size from ${schema}.tagcache_journal;
      start transaction;
      call ${schema}.tagcache_journal_fold(newest, newest);
      commit;
    until size <= 10000 or (was > 0 and size >= was) end repeat;
  end if;
end;
