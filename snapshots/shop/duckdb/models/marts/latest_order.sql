-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- target: "duckdb"
-- relation: "main.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"INTEGER","order_id":"INTEGER","first_seen":"DATE"}
-- digests: ["684d9d19","88282130"]
-- generator: 2
-- config: {"incremental_strategy":"merge","merge_exclude_columns":["first_seen"],"unique_key":"customer_id"}
-- builds: {"kind":"table","schema":"main","name":"latest_order"}
-- queries: [{"runs":"all","at":[[1122,111]],"sum":"e1464927"}]

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"

-- Lock the model: two runs cannot both make this schema.
; create schema "delsert_decoy_814d05dc98a9"

-- See what is stored.
; set variable delsert_kind = coalesce((select if(table_type = 'VIEW', 'view', 'table')
  from information_schema.tables where lower(table_catalog) = lower(current_database())
    and lower(table_schema) = 'main' and lower(table_name) = 'latest_order'), '')

-- Drop a view of this name. DDL cannot be conditional, so if there is none, a decoy goes.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_814d05dc98a9"."latest_order" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_814d05dc98a9"')
; drop view "latest_order"
; set search_path = getvariable('delsert_path')

-- The model.
; create temp view delsert_model as
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id

-- A first run builds the table.
; create table if not exists "main"."latest_order" as from delsert_model

-- Stage the batch, which is empty on a first run.
; create temp table delsert_batch as from delsert_model where getvariable('delsert_kind') = 'table'

-- Pair the table's columns with the batch's.
; create temp view delsert_columns as
  select t.cid as position, t.name, '"' || replace(t.name, '"', '""') || '"' as quoted,
    t.type as stored, b.type as brought
  from pragma_table_info('"main"."latest_order"') as t
  left join pragma_table_info('temp.delsert_batch') as b on lower(b.name) = lower(t.name)

-- Refuse a batch that lacks a column.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.latest_order does not fit its model: '
    || string_agg(name || ' is no longer selected', ', ' order by position)
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh')
  from delsert_columns where brought is null and getvariable('delsert_kind') = 'table' having count(*) > 0), 1)

-- Refuse a value that its new type would change.
; set variable delsert_select = (select string_agg(format(
    'select {0} from {4} where try_cast(try_cast({1} as {2}) as {3}) is distinct from {1}',
    position, quoted, stored, brought, 'delsert_batch'), ' union ')
  from delsert_columns where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.latest_order: a value of ' || name || ' would be changed by its type; '
    || 'alter the column, cast it, or use --full-refresh')
  from delsert_columns where position in (from query(coalesce(getvariable('delsert_select'), 'select -1')))), 1)

-- Give the batch the stored types, without collations.
; set variable delsert_loaded = (select 'select ' || string_agg(case
    when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored
    else quoted end || ' as ' || quoted, ', ' order by position asc) || ' from delsert_batch'
  from delsert_columns where brought is not null)
; create temp view delsert_load as from query(getvariable('delsert_loaded'))

-- Two parts of a key are the same. Text compares letter for letter, whatever its collation.
; create or replace temp macro delsert_same(a, b) as a is not distinct from b
  and (typeof(a) <> 'VARCHAR'
      or encode(a::varchar) is not distinct from encode(b::varchar))

-- Refuse to leave a key that holds a NULL with fewer rows.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
select error('main.latest_order: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct')
where case when exists (select 1 from temp.main.delsert_load
  where "customer_id" is null) then exists (select 1 from (
    select "customer_id" as key_1, 1 as is_old
    from "main"."latest_order" as DBT_INTERNAL_DEST where ("customer_id" is null)
    union all select "customer_id" as key_1, 0
    from temp.main.delsert_load where "customer_id" is null
  ) as null_keys group by key_1,
    encode(if(typeof(key_1) = 'VARCHAR', key_1::varchar, ''))
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end), 1)

-- Refuse a batch with several rows for one stored key.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
select error('main.latest_order: the batch has several rows for one stored key, '
  || 'so a merge cannot choose; ' || 'use delete+insert')
where exists (select 1 from temp.main.delsert_load
  group by "customer_id",
    encode(if(typeof("customer_id") = 'VARCHAR', "customer_id"::varchar, '')) having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by "customer_id",
    encode(if(typeof("customer_id") = 'VARCHAR', "customer_id"::varchar, ''))) as delsert_copies
    from temp.main.delsert_load) as DBT_INTERNAL_SOURCE
  join "main"."latest_order" as DBT_INTERNAL_DEST
    on delsert_same(DBT_INTERNAL_DEST."customer_id", DBT_INTERNAL_SOURCE."customer_id")
  where delsert_copies > 1)), 1)

-- Set aside the rows that match no stored row.
; create temp table delsert_new as
  select * from delsert_load as DBT_INTERNAL_SOURCE
  where not exists (from "main"."latest_order" as DBT_INTERNAL_DEST
    where delsert_same(DBT_INTERNAL_DEST."customer_id", DBT_INTERNAL_SOURCE."customer_id"))

-- Update the rows that match.
; set variable delsert_updated = (select list(name) from delsert_columns
  where stored is not null and brought is not null
  and lower(name) in ('customer_id', 'order_id'))
; merge into "main"."latest_order" as DBT_INTERNAL_DEST
  using (select columns(getvariable('delsert_updated')) from delsert_load) as DBT_INTERNAL_SOURCE
  on delsert_same(DBT_INTERNAL_DEST."customer_id", DBT_INTERNAL_SOURCE."customer_id")
  when matched then update by name

-- Insert the rest.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."latest_order" by name from delsert_new
; execute delsert_step

-- Clean up, and commit only if every check has passed.
; drop view delsert_model
; drop view delsert_columns
; drop view delsert_load
; drop macro delsert_same
; drop table delsert_new
; drop table temp.delsert_batch
; drop schema "delsert_decoy_814d05dc98a9" cascade
; set variable delsert_ok = if(getvariable('delsert_ok') = 4, -1, error('main.latest_order: a step failed'))
; commit;
