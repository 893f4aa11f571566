-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- relation: "main.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"DATE"}
-- digests: ["25afde59","f67d4d9e"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"
-- Two runs would both make this schema, so it is the lock too.
; create schema "delsert_decoy_0650ad9198bb"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'full_sample_purchase_history'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(view_name) = 'full_sample_purchase_history'), '')
-- DDL cannot be conditional, so a bare name finds what is in the way, or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_0650ad9198bb"."full_sample_purchase_history" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view',
  '"main"', '"delsert_decoy_0650ad9198bb"')
; drop view "full_sample_purchase_history"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_0650ad9198bb"."full_sample_purchase_history"
; create table if not exists "main"."full_sample_purchase_history" as
WITH batch AS (
  SELECT purchase_id, item_name, number, created_at::DATE AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch
; create temp table delsert_batch as
select * from (
WITH batch AS (
  SELECT purchase_id, item_name, number, created_at::DATE AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch
) where getvariable('delsert_kind') = 'table'
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."full_sample_purchase_history"') as t
  full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 'main.full_sample_purchase_history' || ' does not fit its model: '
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
select 'main.full_sample_purchase_history' || ': a value of ' || name || ' would be changed by its type;'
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
select 'main.full_sample_purchase_history' || ': a stored row has no key, and the batch would replace it by another;'
  || ' set meta.delsert.null_keys to match or distinct' as message
where exists (from delsert_load where "created_at" is null) and exists (
  select encode(columns(getvariable('delsert_names'))::varchar)
  from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST where "created_at" is null
  except all select encode(columns(getvariable('delsert_names'))::varchar) from delsert_load where "created_at" is null)
)), 1)
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as delete from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST
  where "created_at" in (select "created_at" from delsert_load)
  and (typeof("created_at") <> 'VARCHAR' or encode("created_at"::varchar) in (select encode("created_at"::varchar) from delsert_load))
; execute delsert_step
; delete from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST where "created_at" is null
  and exists (from delsert_load where "created_at" is null)
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."full_sample_purchase_history" by name from temp.main.delsert_load
; execute delsert_step
; drop view if exists temp.delsert_load
; drop table temp.main.delsert_batch
; drop schema "delsert_decoy_0650ad9198bb" cascade
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 3, -1, error('main.full_sample_purchase_history' || ': a step failed'))
; commit;
