
-- How many records one statement may write. Each holds a lock, and all sessions share one table of locks.
-- https://www.postgresql.org/docs/current/runtime-config-locks.html#GUC-MAX-LOCKS-PER-TRANSACTION
create or replace function @runtime@.lock_budget() returns bigint language plpgsql as $routine$
begin
  return current_setting('max_locks_per_transaction')::bigint * current_setting('max_connections')::bigint / 2;
end $routine$;
