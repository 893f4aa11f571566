-- delsert snapshot 1
-- node: "snapshot.shop.history"
-- relation: "main.history"
-- materialization: "snapshot (check)"
-- key: ["id"]
-- parents: ["model.shop.totals"]
-- columns: {"id":"integer","n":"integer","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["1dd69e1d","998805ae"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_0221491f719d"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'history'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'history'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_0221491f719d"."history" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_0221491f719d"')
; drop view "history"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_0221491f719d"."history"
; create table if not exists "db"."main"."history" as
select source.*,
  md5(cast(coalesce(cast("id" as TEXT), '') || '|' || coalesce(cast(now()::timestamp as TEXT), '') as TEXT)) as "dbt_scd_id",
  now()::timestamp as "dbt_updated_at",
  now()::timestamp as "dbt_valid_from",
  case when false then now()::timestamp end /* a NULL of its type */ as "dbt_valid_to"
from (
select id, n from "db"."main"."totals"
) as source
; create temp table delsert_batch as
select * from (
select source.*,
  md5(cast(coalesce(cast("id" as TEXT), '') || '|' || coalesce(cast(now()::timestamp as TEXT), '') as TEXT)) as "dbt_scd_id",
  now()::timestamp as "dbt_updated_at",
  now()::timestamp as "dbt_valid_from",
  case when false then now()::timestamp end /* a NULL of its type */ as "dbt_valid_to"
from (
select id, n from "db"."main"."totals"
) as source
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'history: the source has several rows for one unique_key, so their history cannot be told apart' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch group by "id" having count(*) > 1)
  or exists (select 1 from temp.main.delsert_batch group by "dbt_scd_id" having count(*) > 1)
) where getvariable('delsert_kind') = 'table')
; set variable delsert_query = $model$
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when $model$ || (select string_agg(if(t.name is null, 'true', format('t."{0}" is distinct from s."{0}"', replace(b.name, '"', '""'))), ' or ')
  from (select unnest(['n']) as name) as b left join pragma_table_info('"db"."main"."history"') as t on lower(t.name) = lower(b.name)) || $model$ then 1 else 0 end as changed
from (select stored_rows.*, "id" as delsert_key_0 from "db"."main"."history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "id" as delsert_key_0 from temp.main.delsert_batch as source_rows) as s on t.delsert_key_0 = s.delsert_key_0
union all
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when $model$ || (select string_agg(if(t.name is null, 'true', format('t."{0}" is distinct from s."{0}"', replace(b.name, '"', '""'))), ' or ')
  from (select unnest(['n']) as name) as b left join pragma_table_info('"db"."main"."history"') as t on lower(t.name) = lower(b.name)) || $model$ then 1 else 0 end as changed
from (select stored_rows.*, "id" as delsert_key_0 from "db"."main"."history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "id" as delsert_key_0 from temp.main.delsert_batch as source_rows) as s on t.delsert_key_0 is not distinct from s.delsert_key_0
where s.delsert_key_0 is null
$model$
; create temp table delsert_matched as
from query(getvariable('delsert_query'))
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"db"."main"."history"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- Columns change by building the table again, which a decoy stands in for when none has to.
; set variable delsert_select = (
  select string_agg('cast(' || if(stored is null, 'null', quoted) || ' as ' || wanted || ') as ' || quoted, ', ' order by position)
  from (select c.*, coalesce(stored, brought) as wanted from delsert_columns as c )
  having bool_or(wanted is distinct from stored) and getvariable('delsert_kind') = 'table')
; set variable delsert_checked = (select error('main.history' || ' has indexes, constraints or defaults, so alter its columns yourself or use --full-refresh')
  where getvariable('delsert_select') is not null and (
    exists (from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'history' and not starts_with(index_name, 'delsert_index_'))
    or exists (from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'history')
    or exists (from pragma_table_info('"db"."main"."history"') where dflt_value is not null)))
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_select') is null, '"db"."delsert_decoy_0221491f719d"', '"db"."main"')
; create or replace table "history" as from query(coalesce('select ' || getvariable('delsert_select') || ' from ' || '"db"."main"."history"', 'select 0 limit 0'))
; set search_path = getvariable('delsert_path')
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_checked = (select error('main.history' || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; update "db"."main"."history" as t
set "dbt_valid_to" = m.ends
from (select * from temp.main.delsert_matched) as m
where getvariable('delsert_kind') = 'table' and (m.changed = 1 and t."dbt_scd_id" = m.stored_id and t."dbt_valid_to" is null)
; delete from temp.main.delsert_batch where getvariable('delsert_kind') = 'table' and ("dbt_scd_id" in (select * from (select source_id from temp.main.delsert_matched where changed = 0) as same))
; insert into "db"."main"."history" by name select columns(getvariable('delsert_names')) from temp.main.delsert_batch
; drop table temp.main.delsert_batch
; drop table temp.main.delsert_matched
; drop schema "db"."delsert_decoy_0221491f719d" cascade
; commit;
