-- delsert snapshot 1
-- node: "model.shop.orders"
-- target: "duckdb"
-- relation: "main.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"INTEGER","customer_id":"INTEGER","day":"DATE","status":"VARCHAR","cents":"HUGEINT"}
-- digests: ["e6599db1","c87950f9"]
-- generator: 2
-- config: {"unique_key":"order_id"}
-- builds: {"kind":"table","schema":"main","name":"orders"}
-- queries: [{"runs":"first","at":[[1208,434]],"sum":"4ec9c2e0"},{"runs":"later","at":[[1833,518]],"sum":"8b86a4e6"}]

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"

-- Lock the model: two runs cannot both make this schema.
; create schema "delsert_decoy_59c92abbe886"

-- See what is stored.
; set variable delsert_kind = coalesce((select if(table_type = 'VIEW', 'view', 'table')
  from information_schema.tables where lower(table_catalog) = lower(current_database())
    and lower(table_schema) = 'main' and lower(table_name) = 'orders'), '')

-- Drop a view of this name. DDL cannot be conditional, so if there is none, a decoy goes.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_59c92abbe886"."orders" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_59c92abbe886"')
; drop view "orders"
; set search_path = getvariable('delsert_path')

-- A first run builds the table.
; create table if not exists "main"."orders" as
from query(case when getvariable('delsert_kind') <> 'table' then $model$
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
$model$ else 'select 0' end)

-- Stage the batch, which is empty on a first run.
; create temp table delsert_batch as
from query(case when getvariable('delsert_kind') = 'table' then $model$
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
$model$ else 'from "main"."orders" limit 0' end)

-- Pair the table's columns with the batch's.
; create temp view delsert_columns as
  select t.cid as position, t.name, '"' || replace(t.name, '"', '""') || '"' as quoted,
    t.type as stored, b.type as brought
  from pragma_table_info('"main"."orders"') as t
  left join pragma_table_info('temp.delsert_batch') as b on lower(b.name) = lower(t.name)

-- Refuse a batch that lacks a column.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.orders does not fit its model: '
    || string_agg(name || ' is no longer selected', ', ' order by position)
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh')
  from delsert_columns where brought is null and getvariable('delsert_kind') = 'table' having count(*) > 0), 1)

-- Refuse a value that its new type would change.
; set variable delsert_select = (select string_agg(format(
    'select {0} from {4} where try_cast(try_cast({1} as {2}) as {3}) is distinct from {1}',
    position, quoted, stored, brought, 'delsert_batch'), ' union ')
  from delsert_columns where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.orders: a value of ' || name || ' would be changed by its type; '
    || 'alter the column, cast it, or use --full-refresh')
  from delsert_columns where position in (from query(coalesce(getvariable('delsert_select'), 'select -1')))), 1)

-- Give the batch the stored types, without collations.
; set variable delsert_loaded = (select 'select ' || string_agg(case
    when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored
    else quoted end || ' as ' || quoted, ', ' order by position asc) || ' from delsert_batch'
  from delsert_columns where brought is not null)
; create temp view delsert_load as from query(getvariable('delsert_loaded'))

-- Refuse to replace a row that has no key by anything but its own copy.
; set variable delsert_names = (select list(name) from delsert_columns where brought is not null)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.orders: a stored row has no key, '
    || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
  where exists (from delsert_load where "order_id" is null) and exists (
    select encode(columns(getvariable('delsert_names'))::varchar)
    from "main"."orders" as DBT_INTERNAL_DEST where "order_id" is null
    except all select encode(columns(getvariable('delsert_names'))::varchar)
    from delsert_load where "order_id" is null)), 1)

-- Delete the rows whose keys the batch has.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as delete from "main"."orders"
  where "order_id" in (select "order_id" from delsert_load)
  and (typeof("order_id") <> 'VARCHAR' or encode("order_id"::varchar) in (
    select encode("order_id"::varchar) from delsert_load where typeof("order_id") = 'VARCHAR'))
; execute delsert_step
; delete from "main"."orders" where "order_id" is null and exists (from delsert_load where "order_id" is null)

-- Insert the batch.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."orders" by name from delsert_load
; execute delsert_step

-- Clean up, and commit only if every check has passed.
; drop view delsert_columns
; drop view delsert_load
; drop table temp.delsert_batch
; drop schema "delsert_decoy_59c92abbe886" cascade
; set variable delsert_ok = if(getvariable('delsert_ok') = 3, -1, error('main.orders: a step failed'))
; commit;
