-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "main.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"INTEGER","order_id":null,"first_seen":null}
-- digests: ["684d9d19","d454c562"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_814d05dc98a9"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'latest_order'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'latest_order'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_814d05dc98a9"."latest_order" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_814d05dc98a9"')
; drop view "latest_order"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_814d05dc98a9"."latest_order"
; create table if not exists "main"."latest_order" as
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id
; create temp table delsert_batch as
select * from (
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.latest_order does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is no longer selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"main"."latest_order"')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where getvariable('delsert_kind') = 'table')
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."latest_order"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_checked = (select error('main.latest_order' || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.latest_order: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch where "customer_id" is null) and exists (
  select 1 from (
    select "customer_id" as key_1, 1 as is_old from "main"."latest_order" as DBT_INTERNAL_DEST where ("customer_id" is null)
    union all select "customer_id" as key_1, 0 from temp.main.delsert_batch where "customer_id" is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where getvariable('delsert_kind') = 'table')
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.latest_order: the batch has several rows for one stored key, so a merge cannot choose; use delete+insert' as message
from (select 1 as one) as one where exists (
  select 1 from temp.main.delsert_batch as DBT_INTERNAL_SOURCE group by DBT_INTERNAL_SOURCE."customer_id" having count(*) > 1) and exists (
  select 1 from (select *, count(*) over (partition by DBT_INTERNAL_SOURCE."customer_id") as delsert_copies from temp.main.delsert_batch as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join "main"."latest_order" as DBT_INTERNAL_DEST on DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id" where delsert_copies > 1)
) where getvariable('delsert_kind') = 'table')
; set variable delsert_updated = (select list(name) from unnest(getvariable('delsert_names')) as names (name) where lower(name) not in ('first_seen', '') or lower(name) in ('customer_id', ''))
; create temp table delsert_new as select * from temp.main.delsert_batch as DBT_INTERNAL_SOURCE
  where not exists (from "main"."latest_order" as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id")
; merge into "main"."latest_order" as DBT_INTERNAL_DEST using (select columns(getvariable('delsert_updated')) from temp.main.delsert_batch) as DBT_INTERNAL_SOURCE
  on DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id" when matched then update by name
; insert into "main"."latest_order" by name select columns(getvariable('delsert_names')) from temp.main.delsert_new
; drop table temp.delsert_new
; drop table temp.main.delsert_batch
; drop schema "delsert_decoy_814d05dc98a9" cascade
; commit;
