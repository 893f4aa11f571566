
-- How a relation is stored, and the options of a view.
-- A part of traits(): `c` is the relation's row in pg_class, and `t` its name with its schema.
create or replace function @runtime@.storage_traits(c pg_class, t text)
returns table (kind text, name text, id text, definition text, creation text, removal text)
language plpgsql as $routine$
#variable_conflict use_column
declare
  alter_it constant text := format('alter table %s ', t);
begin
  return query
    select 'option', option, option || ' ' || option_value, null,
           alter_it || format('set (%s = %L)', option, option_value), alter_it || format('reset (%s)', option)
    from pg_class r, pg_options_to_table(r.reloptions),
      concat(case when r.oid <> c.oid then 'toast.' end, option_name) as option
    where r.oid in (c.oid, c.reltoastrelid);

  if c.relpersistence = 'u' then
    return query select 'storage', 'unlogged', null, null, alter_it || 'set unlogged', alter_it || 'set logged';
  end if;
  if c.reltablespace <> 0 then
    return query
      select 'storage', format('tablespace %I', spcname), null, null, alter_it || format('set tablespace %I', spcname),
             (select alter_it || format('set tablespace %I', usual.spcname) from pg_tablespace usual
              join pg_database on dattablespace = usual.oid where datname = current_database())
      from pg_tablespace where oid = c.reltablespace;
  end if;
  -- The heap has the number 2 in every version.
  if c.relam not in (0, 2) then
    return query
      select 'storage', format('access method %I', amname), null, null,
             alter_it || format('set access method %I', amname), alter_it || 'set access method heap'
      from pg_am where oid = c.relam;
  end if;
end $routine$;
