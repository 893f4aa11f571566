
-- Notes what stands before an on-run hook, less what its statements in `granting` would give anyway.
create or replace function @runtime@.before_run_hook(granting text[]) returns text[]
language plpgsql as $routine$
declare
  standing text[];
  unclaimed oid[];
  granted text[];
  relation_id oid;
  statement text;
begin
  select array_agg(concat_ws(' ', relation, number, key)),
         array_agg(distinct relation) filter (where origin is null and key like 'grant %')
  into standing, unclaimed from @runtime@.list_access();
  if unclaimed is null or granting = '{}' then
    return standing;
  end if;

  -- Granting what a role has already changes nothing that could be seen. So it is tried without those grants first.
  begin
    foreach relation_id in array unclaimed loop
      call @runtime@.revoke_all(relation_id::regclass::text);
    end loop;
    foreach statement in array granting loop
      execute statement;
    end loop;
    granted := array(select concat_ws(' ', relation, number, key) from @runtime@.list_access()
                     where key like 'grant %');
    raise exception 'only a trial';
  exception when others then  -- a real fault comes again in the hook
  end;
  return array(select unnest(standing) except select unnest(granted));
end $routine$;
