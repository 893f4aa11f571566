-- delsert snapshot 1
-- node: "routine.delsert.exchange"
-- generator: 2

-- The renames of a swap, under its locks. `views` is from lock_views(). Returns what waits for carry_over().
create or replace function @runtime@.exchange(target text, fresh text, views jsonb, rebuilt_next text[])
returns jsonb language plpgsql as $routine$
declare
  old constant oid := target::regclass;
  -- Without a full record, any of its traits may be the project's.
  unsure constant boolean := @runtime@.read_record(old) -> 'nothing else' is null;
  traits jsonb;
  kept jsonb;
begin
  traits := @runtime@.retire(target, fresh::regclass);
  call @runtime@.rename_into_place(target, fresh);
  kept := @runtime@.hand_over(target, traits, unsure);
  return kept || @runtime@.move_views(target, old, views, rebuilt_next);
end $routine$;
