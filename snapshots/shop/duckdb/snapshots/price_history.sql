-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- relation: "main.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"varchar(12)","name":"VARCHAR","price_cents":"INTEGER","changed_on":"DATE","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["814ca8a7","c4e4cde6"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_34c14a7d9417"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'price_history'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_34c14a7d9417"."price_history" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_34c14a7d9417"')
; drop view "price_history"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_34c14a7d9417"."price_history"
; create table if not exists "main"."price_history" as
select source.*,
  md5(cast(coalesce(cast("sku" as TEXT), '') || '|' || coalesce(cast(changed_on as TEXT), '') as TEXT)) as "dbt_scd_id",
  changed_on as "dbt_updated_at",
  changed_on as "dbt_valid_from",
  case when false then changed_on end /* a NULL of its type */ as "dbt_valid_to"
from (
select * from "main"."products"
) as source
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
from (select 1 as one) as one where exists (select 1 from "main"."price_history" group by "sku" having count(*) > 1)
  or exists (select 1 from "main"."price_history" group by "dbt_scd_id" having count(*) > 1)
) where getvariable('delsert_kind') <> 'table')
; create temp table delsert_batch as
select * from (
select source.*,
  md5(cast(coalesce(cast("sku" as TEXT), '') || '|' || coalesce(cast(changed_on as TEXT), '') as TEXT)) as "dbt_scd_id",
  changed_on as "dbt_updated_at",
  changed_on as "dbt_valid_from",
  case when false then changed_on end /* a NULL of its type */ as "dbt_valid_to"
from (
select * from "main"."products"
) as source
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch group by "sku" having count(*) > 1)
  or exists (select 1 from temp.main.delsert_batch group by "dbt_scd_id" having count(*) > 1)
) where getvariable('delsert_kind') = 'table')
; create temp table delsert_matched as
select * from (
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from" then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0 from "main"."price_history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0 from temp.main.delsert_batch as source_rows) as s on t.delsert_key_0 = s.delsert_key_0
union all
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from" then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0 from "main"."price_history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0 from temp.main.delsert_batch as source_rows) as s on t.delsert_key_0 is not distinct from s.delsert_key_0
where s.delsert_key_0 is null
) where getvariable('delsert_kind') = 'table'
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."price_history"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- Columns change by building the table again, which a decoy stands in for when none has to.
; set variable delsert_select = (
  select string_agg('cast(' || if(stored is null, 'null', quoted) || ' as ' || wanted || ') as ' || quoted, ', ' order by position)
  from (select c.*, coalesce(stored, brought) as wanted from delsert_columns as c )
  having bool_or(wanted is distinct from stored) and getvariable('delsert_kind') = 'table')
; set variable delsert_checked = (select error('main.price_history' || ' has indexes, constraints or defaults, so alter its columns yourself or use --full-refresh')
  where getvariable('delsert_select') is not null and (
    exists (from duckdb_indexes() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'price_history' and not starts_with(index_name, 'delsert_index_'))
    or exists (from duckdb_constraints() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'price_history')
    or exists (from pragma_table_info('"main"."price_history"') where dflt_value is not null)))
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_select') is null, '"delsert_decoy_34c14a7d9417"', '"main"')
; create or replace table "price_history" as from query(coalesce('select ' || getvariable('delsert_select') || ' from ' || '"main"."price_history"', 'select 0 limit 0'))
; set search_path = getvariable('delsert_path')
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_checked = (select error('main.price_history' || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; update "main"."price_history" as t
set "dbt_valid_to" = m.ends
from (select * from temp.main.delsert_matched) as m
where getvariable('delsert_kind') = 'table' and (m.changed = 1 and t."dbt_scd_id" = m.stored_id and t."dbt_valid_to" is null)
; delete from temp.main.delsert_batch where getvariable('delsert_kind') = 'table' and ("dbt_scd_id" in (select * from (select source_id from temp.main.delsert_matched where changed = 0) as same))
; insert into "main"."price_history" by name select columns(getvariable('delsert_names')) from temp.main.delsert_batch
; drop table temp.main.delsert_batch
; drop table temp.main.delsert_matched
; drop schema "delsert_decoy_34c14a7d9417" cascade
; commit;
