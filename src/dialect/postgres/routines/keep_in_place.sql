
-- Ends the build of a relation that stays the same object: it loses what the project gave it, as if it were new.
-- Returns the traits that wait for carry_over().
create or replace function @runtime@.keep_in_place(target text) returns jsonb language plpgsql as $routine$
declare
  recorded constant jsonb := @runtime@.read_record(target::regclass);
begin
  -- A view may have been the last to read a parked relation.
  call @runtime@.drop_parked();

  -- On-run hooks are watched only on relations that have a record.
  if recorded is null then
    call @runtime@.write_record(target::regclass, '{}');
  end if;
  if recorded is null or recorded - 'nothing else' = '{}' then
    return null;
  end if;

  -- Others' traits stay on it, but for the grants that they passed on.
  return jsonb_path_query_array(
    @runtime@.strip_traits(
      target, (select jsonb_agg(t) from @runtime@.traits(target::regclass) t)),
    '$[*] ? (@.made == true || @.kind == "passed grant")');
end $routine$;
