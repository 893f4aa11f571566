
-- Gives a table an index, unless it has the same one under any name. An earlier name of ours changes.
-- An empty copy of the table shows how the server spells the definition.
create or replace procedure @runtime@.add_index(target text, name text, kind text, definition text)
language plpgsql as $routine$
declare
  home constant text := (select relnamespace::regnamespace::text from pg_class where oid = target::regclass);
  holder constant regclass := to_regclass(format('%s.%I', home, name));
  twin record;
begin
  execute format('create temp table delsert_trial (like %s)', target);
  execute format('create %s on pg_temp.delsert_trial %s', kind, definition);
  select c.oid::regclass as id, relname into twin
  from pg_index stored join pg_class c on c.oid = stored.indexrelid, pg_index trial
  where stored.indrelid = target::regclass and trial.indrelid = 'pg_temp.delsert_trial'::regclass
    and stored.indisvalid and stored.indisunique = trial.indisunique and not starts_with(relname, 'delsert_key_')
    and substring(pg_get_indexdef(c.oid) from ' USING .*')
      = substring(pg_get_indexdef(trial.indexrelid) from ' USING .*')
  order by relname <> name limit 1;
  drop table pg_temp.delsert_trial;

  -- After a swap of names, another index of ours may have this one's.
  if holder is not null and holder is distinct from twin.id then
    call @runtime@.run_locking(format('drop index %s', holder));
  end if;

  if twin.id is null then
    call @runtime@.run_locking(format('create %s %I on %s %s', kind, name, target, definition));
  elsif twin.relname <> name and starts_with(twin.relname, 'delsert_index_') then
    execute format('alter index %s rename to %I', twin.id, name);
  end if;
end $routine$;
