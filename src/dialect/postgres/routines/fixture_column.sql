
-- The column that a unit test means by a name. As in dbt, its letter case need not match.
create or replace function @runtime@.fixture_column(
  work regclass, given text, out name text, out data_type regtype)
language plpgsql as $routine$
begin
  select attname, atttypid into name, data_type from pg_attribute
  where attrelid = work and attnum > 0 and lower(attname) = lower(given)
  order by attname::text <> given;
  if not found then
    raise undefined_column using message = format('column "%s" of %s does not exist', given, work);
  end if;
end $routine$;
