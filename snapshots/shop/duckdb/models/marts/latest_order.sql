-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "main.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"INTEGER","order_id":null,"first_seen":null}
-- digests: ["684d9d19","04592721"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"
-- Two runs would both make this schema, so it is the lock too.
; create schema "delsert_decoy_814d05dc98a9"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'latest_order'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(view_name) = 'latest_order'), '')
-- DDL cannot be conditional, so a bare name finds what is in the way, or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_814d05dc98a9"."latest_order" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view',
  '"main"', '"delsert_decoy_814d05dc98a9"')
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
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."latest_order"') as t
  full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 'main.latest_order' || ' does not fit its model: '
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
select 'main.latest_order' || ': a value of ' || name || ' would be changed by its type;'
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
select 1 as failed,
  'main.latest_order: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct' as message
where case when exists (select 1 from temp.main.delsert_load
  where "customer_id" is null) then exists (select 1 from (
    select "customer_id" as key_1, 1 as is_old
    from "main"."latest_order" as DBT_INTERNAL_DEST where ("customer_id" is null)
    union all select "customer_id" as key_1, 0
    from temp.main.delsert_load where "customer_id" is null
  ) as null_keys group by key_1, encode(if(typeof(key_1) = 'VARCHAR', key_1::varchar, ''))
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) where getvariable('delsert_kind') = 'table'), 1)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed,
  'main.latest_order: the batch has several rows for one stored key, so a merge cannot choose; '
  || 'use delete+insert' as message
where exists (select 1 from temp.main.delsert_load as DBT_INTERNAL_SOURCE
  group by DBT_INTERNAL_SOURCE."customer_id", encode(if(typeof(DBT_INTERNAL_SOURCE."customer_id") = 'VARCHAR', DBT_INTERNAL_SOURCE."customer_id"::varchar, '')) having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by DBT_INTERNAL_SOURCE."customer_id", encode(if(typeof(DBT_INTERNAL_SOURCE."customer_id") = 'VARCHAR', DBT_INTERNAL_SOURCE."customer_id"::varchar, ''))) as delsert_copies
    from temp.main.delsert_load as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join "main"."latest_order" as DBT_INTERNAL_DEST
    on DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id"
    and (typeof(DBT_INTERNAL_DEST."customer_id") <> 'VARCHAR' or encode(DBT_INTERNAL_DEST."customer_id"::varchar) is not distinct from encode(DBT_INTERNAL_SOURCE."customer_id"::varchar))
  where delsert_copies > 1)
) where getvariable('delsert_kind') = 'table'), 1)
; set variable delsert_updated = (select list(name) from unnest(getvariable('delsert_names')) as names (name)
  where lower(name) not in ('first_seen', '') or lower(name) in ('customer_id', ''))
; create temp table delsert_new as select * from delsert_load as DBT_INTERNAL_SOURCE
  where not exists (from "main"."latest_order" as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id"
    and (typeof(DBT_INTERNAL_DEST."customer_id") <> 'VARCHAR' or encode(DBT_INTERNAL_DEST."customer_id"::varchar) is not distinct from encode(DBT_INTERNAL_SOURCE."customer_id"::varchar)))
; set variable delsert_ok = getvariable('delsert_ok') + (not exists (from "main"."latest_order" as DBT_INTERNAL_DEST join (select columns(getvariable('delsert_updated')) from delsert_load) as DBT_INTERNAL_SOURCE
  on DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id"
    and (typeof(DBT_INTERNAL_DEST."customer_id") <> 'VARCHAR' or encode(DBT_INTERNAL_DEST."customer_id"::varchar) is not distinct from encode(DBT_INTERNAL_SOURCE."customer_id"::varchar)) limit 0))::int
; merge into "main"."latest_order" as DBT_INTERNAL_DEST using (select columns(getvariable('delsert_updated')) from delsert_load) as DBT_INTERNAL_SOURCE
  on DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id"
    and (typeof(DBT_INTERNAL_DEST."customer_id") <> 'VARCHAR' or encode(DBT_INTERNAL_DEST."customer_id"::varchar) is not distinct from encode(DBT_INTERNAL_SOURCE."customer_id"::varchar)) when matched then update by name
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."latest_order" by name from temp.main.delsert_new
; execute delsert_step
; drop table temp.delsert_new
; drop view if exists temp.delsert_load
; drop table temp.main.delsert_batch
; drop schema "delsert_decoy_814d05dc98a9" cascade
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 5, -1, error('main.latest_order' || ': a step failed'))
; commit;
