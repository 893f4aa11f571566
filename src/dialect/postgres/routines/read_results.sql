
-- What the table `runs` in `home` has on these nodes of a run, by their unique ids. The last row of each counts.
create or replace function @runtime@.read_results(home name, target_schema name, invocation text, nodes text[])
returns jsonb language plpgsql set search_path = pg_catalog, pg_temp as $routine$
declare
  runs constant text := format('%I.runs', home);
  way_out constant text := 'Run the hook with its nodes, by `delsert compile --stdout | psql` or by make, '
                           'as a role that may read and write ' || runs || '.';
  results jsonb;
  missing text;
begin
  -- Whoever owns the table can run code as a role that reads it. The lock keeps it as it is.
  execute format('lock table only %s in access share mode', runs);
  perform from pg_class c join pg_roles r on r.oid = relowner
  where c.oid = runs::regclass and relkind = 'r'
    and (rolsuper or rolname in (current_user, session_user)
         or r.oid in (select datdba from pg_database where datname = current_database() union all
                      select nspowner from pg_namespace where nspname = target_schema));
  if not found then
    raise exception 'this hook reads `results`, but % belongs to a role that % does not trust', runs, current_user;
  end if;

  execute format($sql$
    select jsonb_object_agg(unique_id, jsonb_build_object(
             'status', status, 'message', message, 'failures', failures, 'deleted', deleted,
             'inserted', coalesce(inserted, -1),
             'started_at', started_at at time zone 'utc', 'finished_at', finished_at at time zone 'utc',
             'seconds', case status when 'skipped' then 0 else extract(epoch from finished_at - started_at) end))
    from (select distinct on (unique_id) * from only %s where invocation_id = $1
          order by unique_id, finished_at desc) as latest
  $sql$, runs) into results using invocation;

  select min(node) into missing from unnest(nodes) as node where results -> node is null;
  if missing is not null then
    raise exception 'this hook reads `results`, but % has no row for % in this run', runs, missing using hint = way_out;
  end if;
  return results;
exception when undefined_table or invalid_schema_name or insufficient_privilege then
  raise exception 'this hook reads `results`, but cannot read the record of the run: %', sqlerrm using hint = way_out;
end $routine$;
