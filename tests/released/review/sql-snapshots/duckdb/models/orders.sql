-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["id"]
-- parents: ["seed.shop.prices"]
-- columns: {"id":"INTEGER","price":"INTEGER"}
-- digests: ["faa5689d","2d6a7199"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_59c92abbe886"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'orders'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'orders'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_59c92abbe886"."orders" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_59c92abbe886"')
; drop view "orders"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_59c92abbe886"."orders"
; create table if not exists "main"."orders" as
select id, price from "main"."prices"
; create temp table delsert_batch as
select * from (
select id, price from "main"."prices"
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.orders does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is no longer selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"main"."orders"')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where getvariable('delsert_kind') = 'table')
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."orders"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_checked = (select error('main.orders' || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.orders: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch where "id" is null) and exists (
  select 1 from (
    select "id" as key_1, 1 as is_old from "main"."orders" as DBT_INTERNAL_DEST where ("id" is null)
    union all select "id" as key_1, 0 from temp.main.delsert_batch where "id" is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where getvariable('delsert_kind') = 'table')
; with batch_keys as (select "id" as delsert_key_1 from temp.main.delsert_batch)
  delete from "main"."orders" as DBT_INTERNAL_DEST where "id" in (from batch_keys)
; delete from "main"."orders" as DBT_INTERNAL_DEST where "id" is null and exists (from temp.main.delsert_batch where "id" is null)
; insert into "main"."orders" by name select columns(getvariable('delsert_names')) from temp.main.delsert_batch
; drop table temp.main.delsert_batch
; update audit set note = 'loaded'
; drop schema "delsert_decoy_59c92abbe886" cascade
; commit;
