
-- Empties the batch for the next period. If reconcile_columns() has changed its types, it has to be made anew.
create or replace procedure @runtime@.clear_period() language plpgsql as $routine$
begin
  if obj_description(to_regclass('pg_temp.delsert_batch'), 'pg_class') = 'converted' then
    drop table pg_temp.delsert_batch;
  else
    truncate pg_temp.delsert_batch;
  end if;
end $routine$;
