
-- Records what an on-run hook gave. A rebuild keeps only the access rules, and those until on-run-end comes again.
create or replace procedure @runtime@.after_run_hook(standing text[]) language plpgsql as $routine$
declare
  given record;
begin
  for given in
    select relation, jsonb_object_agg(key, case when key ~ '^(grant|policy|row security) ' then '"on-run"'
                                                else 'true' end::jsonb) as keys
    from @runtime@.list_access()
    where origin is null and concat_ws(' ', relation, number, key) not in (select unnest(standing))
    group by relation order by relation limit @runtime@.lock_budget()
  loop
    call @runtime@.write_record(
      given.relation, @runtime@.read_record(given.relation) || given.keys);
  end loop;
end $routine$;
