-- delsert snapshot 1
-- node: "routine.delsert.swap"
-- generator: 2

-- Puts `fresh` in place of `target`, keeping the views on it and what others gave it. Nothing is dropped with CASCADE.
-- Returns what waits for delsert_carry_over: most of the old traits, and the rows of materialized views.
create or replace function @runtime@.swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; pins text; unsure boolean; traits jsonb; kept jsonb;
begin
  if old is null then
    call @runtime@.install(target, fresh);
    return null;
  end if;

  views := @runtime@.lock_views(old, null);
  pins := @runtime@.pins(old, fresh::regclass);
  if pins is not null then
    if not @runtime@.can_refill(old, fresh::regclass) then
      raise exception 'rebuilding % would break %', target, pins
        using hint = 'Drop that first, or keep the columns as they are.';
    end if;
    return @runtime@.refill(target, fresh) || (
      select coalesce(jsonb_agg(refresh -> 0 order by depth), '[]')
      from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]');
  end if;

  unsure := @runtime@.made(old) -> 'nothing else' is null;
  traits := @runtime@.retire(target, fresh::regclass);
  call @runtime@.install(target, fresh);
  kept := @runtime@.hand_over(target, traits, unsure);
  return kept || @runtime@.move_views(target, old, views, rebuilt_next);
end $routine$;
