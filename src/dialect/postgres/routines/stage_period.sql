
-- Puts one period of a microbatch model into the batch. A table's locks outlive it, and a long window would use up the
-- server's. So the batch is made once, and then filled again.
create or replace procedure @runtime@.stage_period(query text) language plpgsql as $routine$
begin
  if to_regclass('pg_temp.delsert_batch') is null then
    execute format('create temp table delsert_batch as (%s)', query);
  else
    execute format('insert into pg_temp.delsert_batch (%s)', query);
  end if;
end $routine$;
