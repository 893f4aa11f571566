-- delsert snapshot 1
-- node: "model.shop.typed"
-- relation: "main.typed"
-- materialization: "view"
-- columns: {"a":"DATE","b":"TIMESTAMP","c":"INTEGER","d":"NUMERIC(10,2)","e":"BOOLEAN","f":"TEXT"}
-- digests: ["b984ce06","e69f9b3e"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_953a606ebcf0"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'typed'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'typed'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create table "delsert_decoy_953a606ebcf0"."typed" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'table', '"main"', '"delsert_decoy_953a606ebcf0"')
; drop table "typed"
; set search_path = getvariable('delsert_path')
; drop table if exists "delsert_decoy_953a606ebcf0"."typed"
; create or replace view "main"."typed" as
select a::date as a, b::timestamp as b, c::integer as c, d::numeric(10, 2) as d, e::boolean as e, f::text as f
from raw
; drop schema "delsert_decoy_953a606ebcf0" cascade
; commit;
