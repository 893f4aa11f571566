-- delsert snapshot 1
-- node: "seed.shop.numbers"
-- relation: "main.numbers"
-- materialization: "seed"
-- columns: {"n":"INTEGER"}

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_b5de1ebac321"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'numbers'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'numbers'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_b5de1ebac321"."numbers" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_b5de1ebac321"')
; drop view "numbers"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_b5de1ebac321"."numbers"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'numbers' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; set variable delsert_indexes = list_concat(getvariable('delsert_indexes')::varchar[],
  (select list(constraint_text) from duckdb_constraints() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'numbers' and constraint_type in ('PRIMARY KEY', 'UNIQUE')))
; create or replace table "main"."numbers" (
  "n" INTEGER
)
-- 1001 rows, xxh128:8504ee25eece7d05136f5eb5ac05a4fc
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main.numbers would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'numbers'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'numbers'
) as offending) as listed where names is not null
) where true)
; drop schema "delsert_decoy_b5de1ebac321" cascade
; commit;
