
-- Fits the table and the batch to each other, and returns the columns to load, quoted.
-- Most runs bring the very columns that the table has. Those take one look at the catalog, and change nothing.
create or replace function @runtime@.fit_columns(
  target text, on_schema_change text, rebuilt_next text[] = '{}')
returns text[] language plpgsql as $routine$
declare
  relation constant regclass := target;
  batch constant regclass := to_regclass('pg_temp.delsert_batch');
  columns text[];
  already_fit boolean;
  type_comment text;
begin
  select array_agg(quote_ident(attname) order by place), bool_and(sides = 2 and is_plain)
  into columns, already_fit
  from (select attname, min(attnum) as place, count(*) as sides, bool_and(attgenerated = '') as is_plain
        from pg_attribute where attrelid in (relation, batch) and attnum > 0 and not attisdropped
        group by attname, atttypid, atttypmod, attcollation) as paired;

  if already_fit is not true then
    columns := @runtime@.reconcile_columns(target, on_schema_change, rebuilt_next);
  end if;

  -- From now on the table holds rows that no rebuild can make again, so it loses the mark that allows one.
  select description into type_comment from pg_description
  where (objoid, classoid) = (to_regtype(target), 'pg_type'::regclass);
  if starts_with(type_comment, 'delsert: rebuilt by every run') then
    execute format('comment on type %s is %L', target, substring(type_comment from chr(10) || '(.*)'));
  end if;
  return columns;
end $routine$;
