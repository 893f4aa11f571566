-- delsert snapshot 1
-- node: "model.shop.totals"
-- relation: "main.totals"
-- materialization: "table"
-- parents: ["model.shop.orders"]
-- columns: {"id":"integer","n":"integer"}
-- digests: ["a001850c","99821465"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_73b1629c8e8c"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'totals'), '')
; create temp table delsert_shape as
select shape.* from (select 1 as one) as one left join (
select 1 as id, max(n) as n from "db"."main"."orders"
) as shape on false limit 0
; create temp table delsert_contract (
  "id" integer,
  "n" integer
)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'totals breaks its contract: ' || names || '' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_shape')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_contract')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or split_part(a.col_type, '(', 1) <> split_part(b.col_type, '(', 1)
  union all
  select a.col_name || ' is not selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_contract')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_shape')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where true)
; drop table temp.main.delsert_shape
; drop table temp.main.delsert_contract
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_73b1629c8e8c"."totals" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_73b1629c8e8c"')
; drop view "totals"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_73b1629c8e8c"."totals"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; create temp table delsert_new as
select "id", "n" from (
select 1 as id, max(n) as n from "db"."main"."orders"
) as model
; create or replace table "db"."main"."totals" (
  "id" integer,
  "n" integer not null,
  primary key ("id"),
  check (n > 0)
)
; insert into "db"."main"."totals" from temp.delsert_new
; drop table temp.delsert_new
; create index if not exists delsert_index_4d94c9a6eb032607 on "db"."main"."totals" ("n")
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main.totals would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals'
) as offending) as listed where names is not null
) where true)
; drop schema "db"."delsert_decoy_73b1629c8e8c" cascade
; commit;
