-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["id"]
-- on_schema_change: "fail"
-- parents: ["source.shop.app.raw"]
-- columns: {"id":"INTEGER","code":"VARCHAR","n":"INTEGER","one":null}
-- digests: ["50622914","38f244d5"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_59c92abbe886"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'orders'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'orders'), '')
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'orders: the columns of main.raw have changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when lower(a.col_name) in ('id', 'code', 'n') then 1 end) <> 3
  from (select column_name as col_name, data_type as col_type, column_index as col_position from duckdb_columns() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'raw') as a)
) where true)
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_59c92abbe886"."orders" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_59c92abbe886"')
; drop view "orders"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_59c92abbe886"."orders"
; set variable delsert_query = case
  when getvariable('delsert_kind') <> 'table' then $model$
select id, code, n, 1 as one
from "db"."main"."raw"
$model$ else 'select 0' end
; create table if not exists "db"."main"."orders" as
from query(getvariable('delsert_query'))
; create index if not exists delsert_index_16e79ed14650d158 on "db"."main"."orders" ("n")
; create temp table delsert_batch as
select * from (
select id, code, n, 1 as one
from "db"."main"."raw"
 where n > 1
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.orders does not fit its model: ' || names || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (select string_agg(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"db"."main"."orders"')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or a.col_type <> b.col_type
  union all
  select a.col_name || ' is new' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"db"."main"."orders"')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where getvariable('delsert_kind') = 'table')
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"db"."main"."orders"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.orders: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch where "id" is null) and exists (
  select 1 from (
    select "id" as key_1, 1 as is_old from "db"."main"."orders" as DBT_INTERNAL_DEST where ("id" is null)
    union all select "id" as key_1, 0 from temp.main.delsert_batch where "id" is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where getvariable('delsert_kind') = 'table')
; with batch_keys as (select "id" as delsert_key_1 from temp.main.delsert_batch)
  delete from "db"."main"."orders" as DBT_INTERNAL_DEST where "id" in (from batch_keys)
; delete from "db"."main"."orders" as DBT_INTERNAL_DEST where "id" is null and exists (from temp.main.delsert_batch where "id" is null)
; insert into "db"."main"."orders" by name select columns(getvariable('delsert_names')) from temp.main.delsert_batch
; drop table temp.main.delsert_batch
; drop schema "db"."delsert_decoy_59c92abbe886" cascade
; commit;
