
-- Gives `fresh` and its indexes their real names, and starts its record with what its definition gave it.
create or replace procedure @runtime@.rename_into_place(target text, fresh text)
language plpgsql as $routine$
declare
  c pg_class;
  step text;
  made jsonb;
begin
  select * into c from pg_class where oid = fresh::regclass;
  if c.relhasindex then
    -- A renamed backup of the table may still hold an index's name.
    for step in
      select format('alter index %s rename to %I', i.oid::regclass, name || case when exists (
               select from pg_class o where (o.relnamespace, o.relname) = (i.relnamespace, name)
             ) then '_' || i.oid else '' end)
      from pg_index join pg_class i on i.oid = indexrelid, left(relname, -4) as name
      where indrelid = c.oid and relname ~ '^delsert_index_.*_new$'
    loop
      execute step;
    end loop;
  end if;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);

  if c.relpersistence = 'u' or exists (select from pg_constraint where conrelid = c.oid)
     or exists (select from pg_attribute where attrelid = c.oid and attnum > 0 and (attnotnull or atthasdef)) then
    select jsonb_object_agg(key, true) into made from @runtime@.traits(c.oid) where not early;
  end if;
  call @runtime@.write_record(c.oid, coalesce(made, '{}') || '{"nothing else": true}');
end $routine$;
