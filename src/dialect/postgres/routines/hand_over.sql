
-- Gives a rebuilt relation the owner and the grants that others gave it, so that a post-hook can still revoke them.
-- Returns the traits that wait for carry_over().
-- https://www.postgresql.org/docs/current/sql-alterdefaultprivileges.html
create or replace function @runtime@.hand_over(target text, traits jsonb, unsure boolean) returns jsonb
language plpgsql as $routine$
declare
  run constant text := nullif(current_setting('delsert.run_end', true), '');
  c pg_class;
  defaults text[];
  early jsonb;
  waiting jsonb;
  marks jsonb;
begin
  select * into c from pg_class where oid = target::regclass;
  defaults := array(
    select concat_ws(' ', 'grant', privilege_type, grantee, is_grantable) from pg_default_acl, aclexplode(defaclacl)
    where defaclrole = (select oid from pg_roles where rolname = current_user)
      and defaclobjtype = 'r' and defaclnamespace in (0, c.relnamespace));

  -- A grant that default privileges give is due whether or not the project still makes it. What on-run hooks gave
  -- stays until the on-run-end hooks have had their say, so that a run that stops early locks no reader out.
  select jsonb_agg(trait || case
           when trait ->> 'key' = any (defaults) then '{"made": false}'
           when trait -> 'by_run' = 'true' and run is null then '{"made": true}'
           when trait -> 'by_run' = 'true' then jsonb_build_object('mark', 'until the end of ' || run)
           else '{}' end)
  into traits from jsonb_array_elements(traits) as trait;

  call @runtime@.revoke_all(target);
  select jsonb_agg(trait), jsonb_object_agg(trait ->> 'key', trait -> 'mark') filter (where trait ? 'mark')
  into early, marks
  from jsonb_path_query(traits, '$[*] ? (@.early == true && @.made == false)') as trait
  where (trait ->> 'kind', trait ->> 'name') <> ('owner', c.relowner::regrole::text);
  call @runtime@.restore(target, early);
  if marks is not null then
    call @runtime@.write_record(c.oid, @runtime@.read_record(c.oid) || marks);
  end if;

  waiting := jsonb_path_query_array(traits, '$[*] ? (!(@.early == true))');
  if unsure and waiting <> '[]' then
    waiting := waiting || '{"kind": "no record", "made": true}';
  end if;
  return waiting;
end $routine$;
