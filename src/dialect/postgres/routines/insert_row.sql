
-- Inserts a row of a unit test's fixture, with each value cast to the type of its column.
create or replace procedure @runtime@.insert_row(work regclass, cells json) language plpgsql as $routine$
declare
  cell record;
  names text[];
  casts text[];
begin
  for cell in
    select c.name, c.data_type, value #>> '{}' as content,
      json_typeof(value) in ('number', 'boolean') and typcategory in ('N', 'B') as is_bare
    from json_each(cells), @runtime@.fixture_column(work, key) as c, pg_type t where t.oid = c.data_type
  loop
    -- A text arrives whole, however short the real column is.
    if exists (select from pg_attribute where (attrelid, attname::text) = (work, cell.name)
               and atttypid = 'varchar'::regtype and atttypmod > 0) then
      execute format('alter table %s alter %I type varchar', work, cell.name);
    end if;
    names := names || quote_ident(cell.name);
    casts := casts || format('cast(%s as %s)',
      case when cell.is_bare then cell.content else quote_nullable(cell.content) end, format_type(cell.data_type, -1));
  end loop;
  execute format('insert into %s (%s) values (%s)', work, array_to_string(names, ', '), array_to_string(casts, ', '));
end $routine$;
