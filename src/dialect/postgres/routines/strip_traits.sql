
-- Takes what the project gave it off a relation that is rebuilt in place, and others' traits of the kinds in `also`.
-- Returns the traits that wait for carry_over().
create or replace function @runtime@.strip_traits(target text, traits jsonb, also text[] = '{}')
returns jsonb language plpgsql as $routine$
declare
  unsure constant boolean := @runtime@.read_record(target::regclass) -> 'nothing else' is null;
  own_kind constant text := (select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end
                             from pg_class where oid = target::regclass);
  step text;
  left_on jsonb;
begin
  for step in
    select removal from rows from (jsonb_to_recordset(traits) as (kind text, removal text, made boolean))
      with ordinality as t
    where removal is not null and (made or kind = any (also)) order by ordinality desc
  loop
    begin
      execute regexp_replace(step, '^comment on [{]kind[}]', 'comment on ' || own_kind);
    exception when dependent_objects_still_exist or undefined_object or undefined_table or invalid_table_definition
      or syntax_error then  -- something needs it, or it went with another
    end;
  end loop;

  -- What could not be taken off is still the project's.
  select coalesce(jsonb_object_agg(key, true), '{}') into left_on from @runtime@.traits(target::regclass)
  where made and not early and kind <> 'passed grant';
  call @runtime@.write_record(target::regclass, left_on || '{"nothing else": true}');
  return @runtime@.hand_over(target, traits, unsure);
end $routine$;
