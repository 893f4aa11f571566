
-- Restores the saved objects that a post-hook is about to drop by name, so that they do not come back after it.
-- Returns the traits that still wait.
create or replace function @runtime@.restore_before_drop(target text, kept jsonb, names text[])
returns jsonb language plpgsql as $routine$
declare
  trait jsonb;
  waiting jsonb[] := '{}';
begin
  for trait in select jsonb_array_elements(kept) loop
    if trait ->> 'kind' in ('policy', 'trigger', 'rule', 'index', 'constraint')
       and trait ->> 'name' = any (names) and trait -> 'made' = 'false' then
      begin
        call @runtime@.restore(target, jsonb_build_array(trait));
      exception when raise_exception then  -- it no longer fits, which is a reason to drop it
      end;
    else
      waiting := waiting || trait;
    end if;
  end loop;
  return to_jsonb(waiting);
end $routine$;
