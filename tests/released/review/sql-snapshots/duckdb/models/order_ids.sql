-- delsert snapshot 1
-- node: "model.shop.order_ids"
-- relation: "main.order_ids"
-- materialization: "view"
-- parents: ["model.shop.orders"]
-- columns: {"id":"INTEGER"}
-- digests: ["e9ef635c","e006fea6"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_4bdb528afd9e"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'order_ids'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'order_ids'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create table "delsert_decoy_4bdb528afd9e"."order_ids" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'table', '"main"', '"delsert_decoy_4bdb528afd9e"')
; drop table "order_ids"
; set search_path = getvariable('delsert_path')
; drop table if exists "delsert_decoy_4bdb528afd9e"."order_ids"
; create or replace view "main"."order_ids" as
select id from "main"."orders"
; drop schema "delsert_decoy_4bdb528afd9e" cascade
; commit;
