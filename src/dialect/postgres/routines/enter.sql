
-- Opens the transaction of a script that builds a relation.
-- https://www.postgresql.org/docs/current/transaction-iso.html#XACT-READ-COMMITTED
create or replace procedure @runtime@.enter() language plpgsql as $routine$
begin
  -- A run that waits for a lock must then see what the run before it committed.
  if current_setting('transaction_isolation') <> 'read committed' then
    commit;
    set transaction isolation level read committed;
  end if;

  -- As under dbt, a date that becomes text is in ISO form.
  set local datestyle = 'ISO';
end $routine$;
