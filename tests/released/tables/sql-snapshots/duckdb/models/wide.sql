-- delsert snapshot 1
-- node: "model.shop.wide"
-- relation: "main.wide"
-- materialization: "view"
-- parents: ["model.shop.totals"]
-- columns: {"n":"integer","code_1":null}
-- digests: ["898fa80a","23211941"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_4fe3d3101952"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'wide'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'wide'), '')
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'wide: the answer to a query has changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select coalesce(all_rows, '') from (select string_agg(line, ', ' order by line) as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from "db"."main"."raw" where id = 1
)
select '[' || coalesce('"' || replace(replace(replace(replace(replace(replace(cast(c1 as text), '%', '%25'), '"', '%22'), chr(92), '%5C'), chr(10), '%0A'), chr(13), '%0D'), chr(9), '%09') || '"', 'null') || ']' as line, case when c1 is not null then typeof(c1) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) is distinct from '["code 1"]'
) where true)
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create table "db"."delsert_decoy_4fe3d3101952"."wide" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'table', '"db"."main"', '"db"."delsert_decoy_4fe3d3101952"')
; drop table "wide"
; set search_path = getvariable('delsert_path')
; drop table if exists "db"."delsert_decoy_4fe3d3101952"."wide"
; create or replace view "db"."main"."wide" as
select n

  
    , 'code 1' as code_1
  

from "db"."main"."totals"
; drop schema "db"."delsert_decoy_4fe3d3101952" cascade
; commit;
