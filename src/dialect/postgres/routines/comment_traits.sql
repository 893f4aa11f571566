
-- The comments on a relation, on its columns and on its objects. {kind} stands for the kind that it has when they run.
-- A part of traits(): `c` is the relation's row in pg_class, and `t` its name with its schema.
create or replace function @runtime@.comment_traits(c pg_class, t text)
returns table (kind text, name text, id text, definition text, creation text, removal text)
language plpgsql as $routine$
#variable_conflict use_column
begin
  return query
    select case when place = 'type' then 'record' else 'comment' end, place, place || ' ' || md5(description), null,
           format('comment on %s is %L', object, description),
           case when place <> 'type' then format('comment on %s is null', object) end
    from (
      select coalesce('on column ' || attname, 'on it'),
             coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description
      from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
      where (objoid, classoid) = (c.oid, 'pg_class'::regclass) and attisdropped is not true
      union all
      select 'type', 'type ' || t, description from pg_description
      where (objoid, classoid) = (c.reltype, 'pg_type'::regclass)
    ) as comments (place, object, description);

  for name, definition in
    select replace(replace(type, 'table ', ''), ' object', '') || ' ' || identity, description
    from (select classid, objid from pg_depend where (refclassid, refobjid) = ('pg_class'::regclass, c.oid)
            and (deptype = 'a' or classid = 'pg_constraint'::regclass)
          union
          select 'pg_class'::regclass, indexrelid from pg_index where indrelid = c.oid) as own
    join pg_description on (classoid, objoid, objsubid) = (classid, objid, 0),
      pg_identify_object(classid, objid, 0)
    where description <> 'delsert: contract'
      and type in ('index', 'table constraint', 'policy', 'trigger', 'rule', 'statistics object')
  loop
    return query select 'comment', 'on ' || name, md5(name || definition), null,
      format('comment on %s is %L', name, definition), format('comment on %s is null', name);
  end loop;
end $routine$;
