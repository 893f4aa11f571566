-- delsert snapshot 1
-- node: "model.shop.events"
-- relation: "main.events"
-- materialization: "incremental"
-- strategy: "append"
-- parents: ["model.shop.active_kinds"]
-- columns: {"id":"INTEGER","active":"BOOLEAN"}
-- digests: ["1bffae8d","d68c2acc"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_359a3134533c"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'events'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'events'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_359a3134533c"."events" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_359a3134533c"')
; drop view "events"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_359a3134533c"."events"
; create table if not exists "db"."main"."events" as
with __dbt__cte__active_kinds as (
select * from "db"."main"."kinds" where active
)
select id, active from __dbt__cte__active_kinds
 where ((date '2024-01-01')::timestamp + interval (1) day) is not null
; create temp table delsert_batch as
select * from (
with __dbt__cte__active_kinds as (
select * from "db"."main"."kinds" where active
)
select id, active from __dbt__cte__active_kinds
 where ((date '2024-01-01')::timestamp + interval (1) day) is not null
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.events does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is no longer selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"db"."main"."events"')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where getvariable('delsert_kind') = 'table')
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"db"."main"."events"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_checked = (select error('main.events' || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; insert into "db"."main"."events" by name select columns(getvariable('delsert_names')) from temp.main.delsert_batch
; drop table temp.main.delsert_batch
; drop schema "db"."delsert_decoy_359a3134533c" cascade
; commit;
