-- delsert snapshot 1
-- node: "seed.shop.kinds"
-- relation: "main.kinds"
-- materialization: "seed"
-- columns: {"id":"INTEGER","active":"BOOLEAN"}

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_6244c85058c1"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'kinds'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_6244c85058c1"."kinds" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_6244c85058c1"')
; drop view "kinds"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_6244c85058c1"."kinds"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; set variable delsert_indexes = list_concat(getvariable('delsert_indexes')::varchar[],
  (select list(constraint_text) from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds' and constraint_type in ('PRIMARY KEY', 'UNIQUE')))
; create or replace table "db"."main"."kinds" (
  "id" INTEGER,
  "active" BOOLEAN
)
; insert into "db"."main"."kinds" values
(1, true),
(2, false)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main.kinds would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds'
) as offending) as listed where names is not null
) where true)
; drop schema "db"."delsert_decoy_6244c85058c1" cascade
; commit;
