-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"INTEGER","customer_id":"INTEGER","day":"DATE","status":"VARCHAR","cents":null}
-- digests: ["e6599db1","9f5b8c4b"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"
-- Two runs would both make this schema, so it is the lock too.
; create schema "delsert_decoy_59c92abbe886"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'orders'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(view_name) = 'orders'), '')
-- DDL cannot be conditional, so a bare name finds what is in the way, or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_59c92abbe886"."orders" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view',
  '"main"', '"delsert_decoy_59c92abbe886"')
; drop view "orders"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_59c92abbe886"."orders"
; set variable delsert_query = case
  when getvariable('delsert_kind') <> 'table' then $model$
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "main"."raw_order_lines" as l
join "main"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, o.ordered_at::date as day, o.status, a.cents
from "main"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
$model$ else 'select 0' end
; create table if not exists "main"."orders" as
from query(getvariable('delsert_query'))
; set variable delsert_query = case
  when getvariable('delsert_kind') = 'table' then $model$
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "main"."raw_order_lines" as l
join "main"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, o.ordered_at::date as day, o.status, a.cents
from "main"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
where o.ordered_at >= (select ((max(day)) + interval (0) day) from "main"."orders")
$model$ else 'from "main"."orders" limit 0' end
; create temp table delsert_batch as
from query(getvariable('delsert_query'))
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."orders"') as t
  full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 'main.orders' || ' does not fit its model: '
  || string_agg(name || ' is no longer selected', ', ' order by position)
  || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from delsert_columns where brought is null having count(*) > 0
) where getvariable('delsert_kind') = 'table'), 1)
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format(
    'select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 'main.orders' || ': a value of ' || name || ' would be changed by its type;'
  || ' alter the column, cast it, or use --full-refresh' as message
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1
)), 1)
-- The batch in the stored types, without collations.
; set variable delsert_loaded = (select 'select '
  || string_agg(case when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored else quoted end || ' as ' || quoted, ', ' order by position)
  || ' from temp.delsert_batch' from delsert_columns where stored is not null and brought is not null)
; set variable delsert_names = (select list(name order by position)
  from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; create or replace temp view delsert_load as from query(getvariable('delsert_loaded'))
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 'main.orders' || ': a stored row has no key, and the batch would replace it by another;'
  || ' set meta.delsert.null_keys to match or distinct' as message
where exists (from delsert_load where "order_id" is null) and exists (
  select encode(columns(getvariable('delsert_names'))::varchar)
  from "main"."orders" as DBT_INTERNAL_DEST where "order_id" is null
  except all select encode(columns(getvariable('delsert_names'))::varchar) from delsert_load where "order_id" is null)
)), 1)
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as delete from "main"."orders" as DBT_INTERNAL_DEST
  where "order_id" in (select "order_id" from delsert_load)
  and (typeof("order_id") <> 'VARCHAR' or encode("order_id"::varchar) in (select encode("order_id"::varchar) from delsert_load))
; execute delsert_step
; delete from "main"."orders" as DBT_INTERNAL_DEST where "order_id" is null
  and exists (from delsert_load where "order_id" is null)
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."orders" by name from temp.main.delsert_load
; execute delsert_step
; drop view if exists temp.delsert_load
; drop table temp.main.delsert_batch
; drop schema "delsert_decoy_59c92abbe886" cascade
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 3, -1, error('main.orders' || ': a step failed'))
; commit;
