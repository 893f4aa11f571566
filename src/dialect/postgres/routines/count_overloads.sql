
-- How many functions have the name `target` in its schema.
create or replace function @runtime@.count_overloads(target text) returns bigint language sql as $routine$
  select count(*) from pg_proc join pg_namespace n on n.oid = pronamespace
  where nspname = (parse_ident(target))[1]::name and proname = (parse_ident(target))[2]::name
$routine$;
