-- delsert snapshot 1
-- node: "model.shop.codes"
-- relation: "main.codes"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["code"]
-- parents: ["source.shop.app.raw"]
-- columns: {"code":"VARCHAR","n":"INTEGER"}
-- digests: ["b59ad1c0","e9b1baa5"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_cb7daaaf6e54"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'codes'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'codes'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_cb7daaaf6e54"."codes" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_cb7daaaf6e54"')
; drop view "codes"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_cb7daaaf6e54"."codes"
; create table if not exists "db"."main"."codes" as
select code, n from "db"."main"."raw"
; create temp table delsert_batch as
select * from (
select code, n from "db"."main"."raw"
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.codes does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is no longer selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"db"."main"."codes"')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where getvariable('delsert_kind') = 'table')
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"db"."main"."codes"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_checked = (select error('main.codes' || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.codes: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch where "code" is null) and exists (
  select 1 from (
    select "code" as key_1, 1 as is_old from "db"."main"."codes" as DBT_INTERNAL_DEST where ("code" is null)
    union all select "code" as key_1, 0 from temp.main.delsert_batch where "code" is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where getvariable('delsert_kind') = 'table')
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.codes: the batch has several rows for one stored key, so a merge cannot choose; use delete+insert' as message
from (select 1 as one) as one where exists (
  select 1 from temp.main.delsert_batch as DBT_INTERNAL_SOURCE group by DBT_INTERNAL_SOURCE."code" having count(*) > 1) and exists (
  select 1 from (select *, count(*) over (partition by DBT_INTERNAL_SOURCE."code") as delsert_copies from temp.main.delsert_batch as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join "db"."main"."codes" as DBT_INTERNAL_DEST on DBT_INTERNAL_DEST."code" is not distinct from DBT_INTERNAL_SOURCE."code" where delsert_copies > 1)
) where getvariable('delsert_kind') = 'table')
; set variable delsert_updated = (select list(name) from unnest(getvariable('delsert_names')) as names (name) where lower(name) not in ('') or lower(name) in ('code', ''))
; create temp table delsert_new as select * from temp.main.delsert_batch as DBT_INTERNAL_SOURCE
  where not exists (from "db"."main"."codes" as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST."code" is not distinct from DBT_INTERNAL_SOURCE."code")
; merge into "db"."main"."codes" as DBT_INTERNAL_DEST using (select columns(getvariable('delsert_updated')) from temp.main.delsert_batch) as DBT_INTERNAL_SOURCE
  on DBT_INTERNAL_DEST."code" is not distinct from DBT_INTERNAL_SOURCE."code" when matched then update by name
; insert into "db"."main"."codes" by name select columns(getvariable('delsert_names')) from temp.main.delsert_new
; drop table temp.delsert_new
; drop table temp.main.delsert_batch
; drop schema "db"."delsert_decoy_cb7daaaf6e54" cascade
; commit;
