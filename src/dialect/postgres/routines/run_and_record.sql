
-- Runs a statement of the project's, and records what it gave the relation, which no rebuild will then carry over.
-- `receiver` is another relation that the statement gives something. It is watched instead, if it has a record.
create or replace procedure @runtime@.run_and_record(
  target text, statement text, grants boolean = false, receiver text = null, in_procedure boolean = false)
language plpgsql as $routine$
declare
  relation oid;
  others jsonb;
  others_granted boolean;
  granted text[] := '{}';
  earlier jsonb;
  recorded jsonb;
begin
  if receiver is not null and @runtime@.read_record(to_regclass(receiver)) is not null then
    target := receiver;
  end if;
  relation := to_regclass(target);

  select coalesce(jsonb_object_agg(key, true), '{}'), bool_or(kind = 'grant') into others, others_granted
  from @runtime@.traits(relation) where not made;

  -- Granting what a role has already changes nothing that could be seen. So it is tried without those grants first.
  if grants and others_granted then
    begin
      call @runtime@.revoke_all(target);
      execute statement;
      granted := array(select key from @runtime@.traits(relation) where kind = 'grant');
      raise exception 'only a trial';
    exception when others then  -- a real fault comes again below
    end;
  end if;

  if in_procedure then
    call pg_temp.delsert_hook();
  else
    execute statement;
  end if;
  if relation is null or relation is distinct from to_regclass(target) then
    return;
  end if;

  -- An index stays on the record while it is missing, since CREATE INDEX CONCURRENTLY may yet make it.
  earlier := @runtime@.read_record(relation);
  select jsonb_object_agg(key, case when key = any (granted) or not others ? key and key not like 'passed %' then 'true'
                                    else coalesce(earlier -> key, 'true') end)
  into recorded from (
    select key from @runtime@.traits(relation)
    where kind <> 'record' and (not others ? key or key = any (granted) or earlier ? key)
    union
    select key from jsonb_object_keys(earlier) as key where key like 'index %' or key = 'nothing else') as keys;
  if recorded is distinct from earlier then
    call @runtime@.write_record(relation, coalesce(recorded, '{}'));
  end if;
end $routine$;
