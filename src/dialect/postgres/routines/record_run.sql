
-- Adds a node's row to the table `runs`, and deletes those that are older than `keep_days`. No run fails for want of a
-- record, so it returns why there is none, or else null.
create or replace function @runtime@.record_run(
  invocation_id text, unique_id text, name text, status text, started_at timestamptz,
  deleted text, inserted text, failures text, message text, keep_days int, profile_role text)
returns text language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '1s' as $routine$
declare
  callers_role constant text := current_setting('role');
  runs oid;
begin
  perform set_config('role', coalesce(profile_role, callers_role), true);

  -- Whoever owns the table, or a trigger on it, can run code as this role. The lock keeps both as they are.
  lock table @home@.runs in row exclusive mode;
  runs := '@home@.runs'::regclass;
  if exists (
    select from pg_class c join pg_namespace n on n.oid = relnamespace
    where c.oid = runs and (relowner <> nspowner or relhastriggers or relkind <> 'r'))
  then
    perform from pg_class c join pg_namespace n on n.oid = relnamespace, pg_roles r
    where c.oid = runs
      and r.oid in (select relowner union all
                    select proowner from pg_trigger join pg_proc p on p.oid = tgfoid where tgrelid = runs)
      and not (relkind = 'r' and (rolsuper or r.oid = nspowner or rolname = current_user));
    if found then
      raise exception '% or a trigger on it belongs to a role that % does not trust', runs::regclass, current_user;
    end if;
  end if;

  insert into @home@.runs
    (invocation_id, unique_id, name, resource_type, status, started_at, finished_at,
     deleted, inserted, failures, message)
  values (invocation_id, unique_id, name, split_part(unique_id, '.', 1), status, started_at, clock_timestamp(),
          nullif(deleted, '')::bigint, nullif(inserted, '')::bigint, nullif(failures, '')::bigint, nullif(message, ''));

  -- One run prunes at a time, and no other waits for it.
  if has_table_privilege(runs, 'delete') and has_table_privilege(runs, 'select')
     and pg_try_advisory_xact_lock(hashtextextended('delsert prune ' || runs, 0))
  then
    delete from @home@.runs where finished_at < now() - make_interval(days => keep_days);
  end if;

  perform set_config('role', callers_role, true);
  return null;
exception when others then
  return sqlerrm;
end $routine$;
