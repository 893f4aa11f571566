
-- The type that a column will have, where the batch brings another than the stored one. It fails if that type would
-- change a value of the batch. `texts` says that both are text or varchar, which grow under any policy.
create or replace function @runtime@.settle_type(
  target text, name text, stored text, brought text, texts boolean, policy text)
returns text language plpgsql as $routine$
declare
  says_nothing boolean := false;
  final_type text := stored;
begin
  -- A bare NULL is text, and says nothing of the column's type.
  if brought = 'text' and not texts then
    execute format('select count(%s) = 0 from pg_temp.delsert_batch', name) into says_nothing;
  end if;
  if texts or policy = 'sync_all_columns' and not says_nothing then
    final_type := coalesce(@runtime@.wider_type(target, name, stored, brought), stored);
  end if;

  if final_type = brought or texts and final_type = 'text' then
    return final_type;
  end if;
  if @runtime@.would_change('pg_temp.delsert_batch', name, brought, final_type) then
    raise exception '%: the column % is %, which would change a value of the batch (%)',
      target, name, final_type, brought
      using hint = 'Widen the column, cast it in the model, or use --full-refresh.';
  end if;
  return final_type;
end $routine$;
