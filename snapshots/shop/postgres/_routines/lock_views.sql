-- delsert snapshot 1
-- node: "routine.delsert.lock_views"

-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
create or replace function pg_temp.delsert_lock_views(relation oid, columns int[]) returns jsonb language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  ids oid[]; depths int[]; locked oid[]; step text; deadlocks int := 0;
begin
  for attempt in 1..100 loop
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from (select id, max(depth) as depth from above group by id) deepest;
    exit when ids <@ locked;  -- no view came or went while we waited
    begin
      -- Outermost view first, as readers lock. Backing off keeps them from queueing behind us for long.
      if patience = '0' and attempt < 60 then perform set_config('lock_timeout', (50 * attempt)::text, true); end if;
      for step in select format('alter table %s owner to %s', c.oid::regclass, relowner::regrole)
                  from unnest(ids) with ordinality as u (id, n) join pg_class c on c.oid = id where pg_has_role(relowner, 'usage') order by n
      loop execute step; end loop;
      perform set_config('lock_timeout', patience, true);
      locked := ids;
    exception when lock_not_available or deadlock_detected or undefined_table then
      deadlocks := deadlocks + (sqlstate = '40P01')::int;
      if patience <> '0' or attempt >= 99 or deadlocks > 2 then raise; end if;
      perform pg_sleep(0.5 * random());
    end;
  end loop;
  return (
    select jsonb_agg(jsonb_build_object('id', id, 'depth', depth, 'name', name, 'kind', kind, 'options', options, 'definition',
             format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'), case relkind when 'm' then 'with no data' end),
             -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
             'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage') then jsonb_build_array(jsonb_build_object(
               'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name)) else '[]' end))
    from unnest(ids, depths) as u (id, depth) join pg_class c on c.oid = id and id <> relation,
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name, 'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;
