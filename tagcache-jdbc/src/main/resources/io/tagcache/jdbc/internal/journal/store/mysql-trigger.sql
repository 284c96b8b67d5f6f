create trigger if not exists ${trigger} after ${event} on ${table} for each row
begin
  declare olds, news mediumtext character set ascii;
  -- The write goes on if the journal is gone, or closed to this trigger's definer.
  declare exit handler for 1049, 1142, 1143, 1146, 1305, 1370 begin end;
  -- now() stands still during a statement, so this counts the statement's rows.
  set ${count} = if(${time} <=> now(6) and microsecond(now(6)) <> 0, ${count} + 1, 1), ${time} = now(6);
  if ${count} <= 201 then
    if ${count} <= 200 then
      begin
        -- After a column is dropped or renamed, the row stands for the whole table.
        declare exit handler for sqlexception set olds = null, news = null;
        set ${images};
      end;
    end if;
    insert into ${schema}.tagcache_journal (writer, table_schema, table_name, old_rows, new_rows)
    values (connection_id(), ${schemaText}, ${tableText}, olds, news);
    set @tagcache_last = last_insert_id();
    if ${folds} and @tagcache_last % 101 = 0 and @tagcache_last > 10000 and is_free_lock(${lock}) then
      -- Most folds do not look far back, where they would walk over the rows that a long transaction has deleted.
      call ${schema}.tagcache_journal_fold(@tagcache_last,
        case 0 when @tagcache_last % 1030301 then @tagcache_last when @tagcache_last % 10201 then 100000 else 1000 end);
    end if;
  end if;
end;
