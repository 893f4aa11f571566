
-- Makes the index of index_key(), and tells whether it leaves out the values of `unbounded` above `longest` bytes.
-- `numbers` are those of the key's columns. Most of an index's cost is in the pages that a batch changes.
-- https://www.postgresql.org/docs/current/view-pg-stats.html
create or replace function @runtime@.make_key_index(
  target text, parts text[], numbers int2[], unbounded text[], longest int)
returns boolean language plpgsql as $routine$
declare
  relation constant oid := target::regclass;
  names constant name[] := parse_ident(target);
  key constant text := array_to_string(parts, ', ');
  new_name constant text := 'delsert_key_' || left(md5(target || key), 16) || '_' || relation;
  columns text;
  is_analyzed boolean;
  only_short text;
begin
  perform from pg_class
  where oid = relation and pg_has_role(relowner, 'usage') and has_schema_privilege(relnamespace, 'create');
  if not found then
    return false;
  end if;

  -- The index's lock comes first. Taken after ANALYZE's weaker one, it could deadlock.
  execute format('lock table only %s in share mode', target);

  -- A column that rises with the table leads, so that a batch of recent rows changes neighbouring pages.
  for attempt in 1..2 loop
    select string_agg(quote_ident(a.attname), ', '
                      order by coalesce(abs(correlation), 0) < 0.9, array_position(numbers, attnum)),
           count(null_frac) = count(*)
    into columns, is_analyzed
    from pg_attribute a left join pg_stats s
      on (schemaname, tablename, s.attname, inherited) = (names[1], names[2], a.attname, false)
    where attrelid = relation and attnum = any (numbers);
    exit when is_analyzed or attempt = 2;

    -- A table with no statistics at all gets those of every column, for whoever reads it before autovacuum does.
    -- Its reltuples is -1, or 0 before version 14.
    execute format('analyze %s %s', target,
                   (select '(' || columns || ')' from pg_class where oid = relation and reltuples > 0));
  end loop;

  -- Always a btree: a hash index takes quadratic time once one value fills many rows.
  select 'where ' || string_agg(format('(%s is null or octet_length(%1$s::varchar) <= %s)', part, longest), ' and ')
  into only_short from unnest(unbounded) part;
  execute format('create index %I on %s (%s) %s',
                 new_name || case when only_short is null then '' else '_short' end, target, columns, only_short);
  return only_short is not null;
exception when others then  -- not a key that an index takes: the delete scans, as it would have
  return false;
end $routine$;
