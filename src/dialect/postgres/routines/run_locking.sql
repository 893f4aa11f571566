
-- Runs statements that need exclusive locks. Every new reader queues behind a request for one, so each attempt waits
-- briefly and then lets them through. The session's lock_timeout limits all the attempts together.
-- https://www.postgresql.org/docs/current/explicit-locking.html
create or replace procedure @runtime@.run_locking(statements text) language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  deadline constant timestamptz := clock_timestamp() + nullif(patience, '0')::interval;
  deadlock_wait constant int := 1000 * extract(epoch from current_setting('deadlock_timeout')::interval);
  attempt int := 0;
  deadlocks int := 0;
  wait int;  -- in milliseconds
begin
  loop
    attempt := attempt + 1;
    -- Now and then it outwaits deadlock_timeout, which is what ends a deadlock and makes autovacuum give way.
    wait := case when attempt % 10 = 0 then deadlock_wait + 15 * attempt else least(50 * attempt, 400) end;
    wait := greatest(1, least(wait, 1000 * extract(epoch from deadline - clock_timestamp())));
    begin
      perform set_config('lock_timeout', wait::text, true);
      execute statements;
      perform set_config('lock_timeout', patience, true);
      return;
    exception when lock_not_available or deadlock_detected then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if clock_timestamp() >= deadline or deadlocks > 2 then
        raise;
      end if;
    end;
    perform pg_sleep(0.5 * random());
  end loop;
end $routine$;
