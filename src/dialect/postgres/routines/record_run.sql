
-- Adds a node's row to the table `runs`, and deletes those that are older than `keep_days`. No run fails for want of a
-- record, so it returns why there is none, or else null.
create or replace function @runtime@.record_run(
  invocation_id text, unique_id text, name text, status text, started_at timestamptz,
  deleted text, inserted text, failures text, message text, keep_days int, profile_role text)
returns text language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '1s'
-- Without statistics, the planner would read the whole table to find the few rows that are too old.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $routine$
declare
  callers_role constant text := current_setting('role');
  runs oid;
  stored record;
begin
  perform set_config('role', coalesce(profile_role, callers_role), true);

  -- The table's owner can run code as this role, and so can whoever has put a trigger on it. The lock keeps both
  -- as they are.
  lock table @home@.runs in row exclusive mode;
  runs := '@home@.runs'::regclass;
  select relkind, relowner, relhastriggers, (select nspowner from pg_namespace where oid = relnamespace)
  into stored from pg_class where oid = runs;
  if stored.relkind <> 'r' or stored.relowner <> stored.nspowner then
    perform from pg_roles where oid = stored.relowner and (rolsuper or rolname = current_user);
    if stored.relkind <> 'r' or not found then
      raise exception '% is not a table of its schema''s owner', runs::regclass;
    end if;
  end if;
  if stored.relhastriggers then
    perform from pg_trigger where tgrelid = runs and not tgisinternal;
    if found then
      raise exception '% has a trigger', runs::regclass;
    end if;
  end if;

  insert into @home@.runs
    (invocation_id, unique_id, name, resource_type, status, started_at, finished_at,
     deleted, inserted, failures, message)
  values (invocation_id, unique_id, name, split_part(unique_id, '.', 1), status, started_at, clock_timestamp(),
          nullif(deleted, '')::bigint, nullif(inserted, '')::bigint, nullif(failures, '')::bigint, nullif(message, ''));

  -- One run prunes at a time, and no other waits for it. At a higher level of isolation, reading the table could fail
  -- the commit.
  if has_table_privilege(runs, 'delete') and has_table_privilege(runs, 'select')
     and current_setting('transaction_isolation') = 'read committed'
     and pg_try_advisory_xact_lock(hashtextextended('delsert prune ' || runs, 0))
  then
    delete from @home@.runs where finished_at < now() - make_interval(days => keep_days);
  end if;

  perform set_config('role', callers_role, true);
  return null;
exception when others then
  return sqlerrm;
end $routine$;
