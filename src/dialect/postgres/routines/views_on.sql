
-- The relation, at depth 0, and the views that read it or some of its columns, however many others lie between.
create or replace function @runtime@.views_on(relation oid, columns int[] = null) returns table (id oid, depth int)
language plpgsql as $routine$
#variable_conflict use_column
begin
  return query
    with recursive above (id, depth) as (
      select relation, 0
      union
      select w.ev_class, depth + 1 from above
      join pg_depend d on (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, id, 'pg_rewrite'::regclass)
      join pg_rewrite w on w.oid = d.objid and w.rulename = '_RETURN' and w.ev_class not in (id, relation)
      where depth < 10000 and (depth > 0 or columns is null or d.refobjsubid = any (columns))
    )
    select id, max(depth) from above group by id;
end $routine$;
