
-- Ends the grants and policies that rebuilds kept only until the on-run-end hooks of `run` could give them again.
-- Row security stays on, since a hook that turns it on a second time changes nothing that could be seen.
create or replace procedure @runtime@.take_back(run text) language plpgsql as $routine$
declare
  waiting record;
  spared jsonb;
begin
  for waiting in
    select relation, array_agg(key) as keys, string_agg(removal, '; ') as removals,
           bool_or(key like 'policy %') as locks
    from @runtime@.list_access() where origin = 'until the end of ' || run and removal is not null
    group by relation order by relation limit @runtime@.lock_budget()
  loop
    -- A REVOKE also takes that privilege off each column, where it may be someone else's.
    spared := null;
    if exists (select from pg_attribute where attrelid = waiting.relation and attacl is not null) then
      select jsonb_agg(t) into spared from @runtime@.traits(waiting.relation) t
      where kind = 'grant' and key <> all (waiting.keys);
    end if;

    if waiting.locks then
      call @runtime@.run_locking(waiting.removals);
    else
      execute waiting.removals;
    end if;
    call @runtime@.restore(waiting.relation::regclass::text, spared);
    call @runtime@.write_record(
      waiting.relation, @runtime@.read_record(waiting.relation) - waiting.keys);
  end loop;
end $routine$;
