
-- Before a dbt snapshot matches its batch: no stored row may be hidden, and text compares as the table compares it.
create or replace procedure @runtime@.prepare_snapshot(target text, closes_missing boolean)
language plpgsql as $routine$
declare
  changes text;
begin
  if row_security_active(target) then
    call @runtime@.refuse_hidden(target, 'rw', even_if_empty => closes_missing);
  end if;

  select string_agg(format('alter %I type %s collate %s', attname, format_type(b.atttypid, b.atttypmod),
                           t.attcollation::regcollation), ', ') into changes
  from pg_attribute t join pg_attribute b using (attname)
  where t.attrelid = target::regclass and b.attrelid = 'pg_temp.delsert_batch'::regclass
    and t.attcollation not in (0, b.attcollation) and b.attcollation <> 0;
  if changes is not null then
    execute 'alter table pg_temp.delsert_batch ' || changes;
  end if;
end $routine$;
