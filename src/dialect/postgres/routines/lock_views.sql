
-- Locks a relation and the views on it, or on some of its columns, and returns the views with their definitions.
-- Under these settings a name, a time or a float in a definition means the same to whichever session reads it.
-- https://www.postgresql.org/docs/current/sql-lock.html
create or replace function @runtime@.lock_views(relation oid, columns int[]) returns jsonb
language plpgsql set search_path = pg_catalog set datestyle = iso set intervalstyle = postgres
set extra_float_digits = 3 as $routine$
declare
  ids oid[];
  depths int[];
  locked oid[];
  statements text;
begin
  -- A view may come while the lock is awaited, hence the second look.
  if @runtime@.stands_alone(relation) then
    call @runtime@.run_locking(format('lock table %s', relation::regclass));
    if @runtime@.stands_alone(relation) then
      return null;
    end if;
  end if;

  for attempt in 1..100 loop
    select array_agg(id order by depth desc, id), array_agg(depth order by depth desc, id) into ids, depths
    from @runtime@.views_on(relation, columns);
    exit when ids <@ locked;  -- no view came or went while we waited

    -- Outermost view first, as readers lock. LOCK on a view would lock all that it reads, hence the ALTER that
    -- changes nothing. https://www.postgresql.org/docs/current/sql-altertable.html
    -- Dropping a foreign key locks its other table too, and it is better to wait for that while holding nothing.
    select string_agg(case when relkind in ('r', 'p') then format('lock table %s', c.oid::regclass)
                           else format('alter table %s owner to %s', c.oid::regclass, relowner::regrole) end,
                      '; ' order by n) into statements
    from unnest(ids || array(select case conrelid when relation then confrelid else conrelid end from pg_constraint
                             where columns is null and contype = 'f' and oid in (
                               select objid from pg_depend where (refclassid, refobjid, classid)
                                 = ('pg_class'::regclass, relation, 'pg_constraint'::regclass)) order by 1))
      with ordinality as u (id, n)
    join pg_class c on c.oid = id where pg_has_role(relowner, 'usage');
    begin
      call @runtime@.run_locking(coalesce(statements, ''));
      locked := ids;
    exception when undefined_table then  -- another run has just replaced a view
      if attempt >= 99 then
        raise;
      end if;
    end;
  end loop;

  if cardinality(ids) = 1 then
    return null;
  end if;
  return (
    select jsonb_agg(jsonb_build_object(
      'id', id, 'depth', depth, 'name', name, 'kind', kind,
      'definition', format('%s %s %s as %s %s', kind, name, options, rtrim(pg_get_viewdef(id), ';'),
                           case relkind when 'm' then 'with no data' end),
      -- Whether its stored query gives a join an alias: 2 is the kind RTE_JOIN of the server's parsenodes.h.
      'names_a_join', ev_action::text ~ ':alias [{]ALIAS [^}]*[}] :eref [{]ALIAS [^}]*[}] :rtekind 2 ',
      -- As a trait. A refresh, unlike a CREATE, reads with the rights of the view's owner.
      'refresh', case when relkind = 'm' and relispopulated and pg_has_role(relowner, 'usage')
        then jsonb_build_array(jsonb_build_object(
          'kind', 'rows of', 'name', name, 'creation', 'refresh materialized view ' || name))
        else '[]' end))
    from unnest(ids, depths) as u (id, depth)
    join pg_class c on c.oid = id and id <> relation
    join pg_rewrite on ev_class = id and rulename = '_RETURN',
      lateral (select format('%s.%I', relnamespace::regnamespace, relname) as name,
                      'with (' || array_to_string(reloptions, ', ') || ')' as options,
                      case relkind when 'm' then 'materialized view' else 'view' end as kind) named);
end $routine$;
