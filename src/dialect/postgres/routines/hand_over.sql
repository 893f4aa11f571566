
-- Gives a rebuilt relation the owner and the grants that others gave it, so that a post-hook can still revoke them.
-- Returns the traits that wait for delsert_carry_over.
create or replace function pg_temp.delsert_hand_over(target text, traits jsonb, unsure boolean) returns jsonb
language plpgsql as $routine$
declare
  waiting jsonb := jsonb_path_query_array(traits, '$[*] ? (!(@.early == true))');
  owner constant text := (select relowner::regrole from pg_class where oid = target::regclass);
  early jsonb;
begin
  call pg_temp.delsert_revoke(target);
  select jsonb_agg(trait) into early
  from jsonb_path_query(traits, '$[*] ? (@.early == true && @.made == false)') as trait
  where (trait ->> 'kind', trait ->> 'name') <> ('owner', owner);
  call pg_temp.delsert_restore(target, early);

  if unsure and waiting <> '[]' then
    waiting := waiting || '{"kind": "no record", "made": true}';
  end if;
  return waiting;
end $routine$;
