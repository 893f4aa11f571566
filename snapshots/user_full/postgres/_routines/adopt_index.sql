-- delsert snapshot 1
-- node: "routine.delsert.adopt_index"
-- generator: 2

-- The statement that restores a trait: its own `creation`, or a rename if prebuild_indexes() has done the work.
create or replace function @runtime@.adopt_index(
  relation text, kind text, name text, definition text, creation text)
returns text language plpgsql as $routine$
declare
  renaming text;
begin
  select format('alter index %s rename to %I', indexrelid::regclass, name) into renaming
  from pg_index join pg_class on oid = indexrelid
  where indrelid = relation::regclass and relname = 'delsert_early_' || md5(creation);

  if renaming is null then
    return creation;
  elsif kind = 'index' then
    return renaming;
  end if;
  return format('%s; alter table %s add constraint %I %s using index %3$I', renaming, relation, name,
                case when definition like '% PRIMARY KEY (%' then 'primary key' else 'unique' end);
end $routine$;
