
-- Renames a column, also in the record of what the project gave the table.
create or replace procedure @runtime@.rename_column(target text, old_name text, new_name text)
language plpgsql as $routine$
declare
  recorded jsonb;
begin
  call @runtime@.run_locking(format('alter table %s rename column %I to %I', target, old_name, new_name));

  select jsonb_object_agg(coalesce(kind || new_name || substr(key, length(kind || old_name) + 1), key), value)
  into recorded from jsonb_each(@runtime@.read_record(target::regclass))
  left join unnest(array['not null ', 'default ', 'comment on column ', 'column storage ', 'column statistics ',
                         'column compression ']) as kind on starts_with(key || ' ', kind || old_name || ' ');
  call @runtime@.write_record(target::regclass, recorded);
end $routine$;
