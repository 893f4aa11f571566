-- delsert snapshot 1
-- node: "seed.shop.prices"
-- relation: "main.prices"
-- materialization: "seed"
-- columns: {"id":"INTEGER","price":"INTEGER"}

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_44825c8373cd"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'prices'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'prices'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_44825c8373cd"."prices" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_44825c8373cd"')
; drop view "prices"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_44825c8373cd"."prices"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'prices' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; set variable delsert_indexes = list_concat(getvariable('delsert_indexes')::varchar[],
  (select list(constraint_text) from duckdb_constraints() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'prices' and constraint_type in ('PRIMARY KEY', 'UNIQUE')))
; create or replace table "main"."prices" (
  "id" INTEGER,
  "price" INTEGER
)
; insert into "main"."prices" values
(1, 10),
(2, 20)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main.prices would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'prices'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'prices'
) as offending) as listed where names is not null
) where true)
; drop schema "delsert_decoy_44825c8373cd" cascade
; commit;
