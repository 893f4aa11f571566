-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- relation: "main.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"varchar(12)","name":"VARCHAR","price_cents":"INTEGER","changed_on":"DATE","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["814ca8a7","f2ba1b67"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"
-- Two runs would both make this schema, so it is the lock too.
; create schema "delsert_decoy_34c14a7d9417"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(view_name) = 'price_history'), '')
-- What a new table or view would not have.
; create temp view delsert_extras as select name, name || ' #' || left(md5(detail), 8) as entry from (
  select unnest(regexp_extract_all(sql, '(?:"[^"]*"|[^ (]+) VARCHAR COLLATE [\w.]+')) as name, '' as detail
    from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
  union all select 'the index ' || index_name, '' from duckdb_indexes() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
    and not regexp_full_match(index_name, 'delsert_.*|[0-9a-f]{32}') and comment is distinct from 'delsert'
  union all select constraint_text || ' on ' || constraint_column_names::varchar, '' from duckdb_constraints()
    where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
  union all select unnest(['the default of ' || column_name, 'the comment on ' || column_name]),
    unnest([column_default, comment])
    from duckdb_columns() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
  union all select 'its comment', comment
    from (from duckdb_tables() union all by name select *, view_name as table_name from duckdb_views())
    where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
  union all select 'the trigger ' || trigger_name, '' from query(if(version() like 'v1.%',
    'select *, null as trigger_name from duckdb_indexes() limit 0', 'from duckdb_triggers()')) where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'price_history'
) where detail is not null
; set variable delsert_theirs = (select list(entry) from delsert_extras
  where entry not in (select unnest(labels) from duckdb_types() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(type_name) = 'delsert_made_34c14a7d9417')
    and replace(lower(name), 'the index ', '') not in (''))
-- DDL cannot be conditional, so a bare name finds what is in the way, or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_34c14a7d9417"."price_history" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view',
  '"main"', '"delsert_decoy_34c14a7d9417"')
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
; set variable delsert_query = case
  when getvariable('delsert_kind') <> 'table' then $model$
select 1 as failed,
  'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
where exists (select 1 from "main"."price_history"
  group by "sku", encode(if(typeof("sku") = 'VARCHAR', "sku"::varchar, '')) having count(*) > 1)
  or exists (select 1 from "main"."price_history"
  group by "dbt_scd_id" having count(*) > 1)
$model$ else 'select 0 as failed, '''' as message limit 0' end
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
from query(getvariable('delsert_query'))
)), 1)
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
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."price_history"') as t
  full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format(
    'select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 'main.price_history' || ': a value of ' || name || ' would be changed by its type;'
  || ' alter the column, cast it, or use --full-refresh' as message
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1
)), 1)
-- The batch in the stored types, without collations.
; set variable delsert_loaded = (select 'select '
  || string_agg(case when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored else quoted end || ' as ' || quoted, ', ' order by position)
  || ' from temp.delsert_batch' from delsert_columns where brought is not null)
; create or replace temp table delsert_batch as from query(getvariable('delsert_loaded'))
; set variable delsert_query = case
  when getvariable('delsert_kind') = 'table' then $model$
select 1 as failed,
  'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
where exists (select 1 from temp.main.delsert_batch
  group by "sku", encode(if(typeof("sku") = 'VARCHAR', "sku"::varchar, '')) having count(*) > 1)
  or exists (select 1 from temp.main.delsert_batch
  group by "dbt_scd_id" having count(*) > 1)
$model$ else 'select 0 as failed, '''' as message limit 0' end
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
from query(getvariable('delsert_query'))
)), 1)
; create temp table delsert_matched as
select * from (
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from"
  then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0
  from "main"."price_history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0
  from temp.main.delsert_batch as source_rows) as s
  on t.delsert_key_0 = s.delsert_key_0 and (typeof(t.delsert_key_0) <> 'VARCHAR' or encode(t.delsert_key_0::varchar) is not distinct from encode(s.delsert_key_0::varchar))
union all
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from"
  then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0
  from "main"."price_history" as stored_rows where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0
  from temp.main.delsert_batch as source_rows) as s
  on t.delsert_key_0 is not distinct from s.delsert_key_0 and (typeof(t.delsert_key_0) <> 'VARCHAR' or encode(t.delsert_key_0::varchar) is not distinct from encode(s.delsert_key_0::varchar))
where s.delsert_key_0 is null
) where getvariable('delsert_kind') = 'table'
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."price_history"') as t
  full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
; set variable delsert_evolved = (
  select string_agg(if(wanted = stored, quoted, 'cast(' || if(stored is null, 'null', quoted) || ' as ' || wanted
    || ') as ' || quoted), ', ' order by position)
  from (select c.*, coalesce(stored, brought) as wanted from delsert_columns as c )
  having bool_or(wanted is distinct from stored) and getvariable('delsert_kind') = 'table')
-- Columns change by building the table again, which a decoy stands in for when none has to.
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_evolved') is null, '"delsert_decoy_34c14a7d9417"', '"main"')
; create or replace table "price_history" as
  from query(coalesce('select ' || getvariable('delsert_evolved') || ' from '
    || '"main"."price_history"', 'select 0 limit 0'))
; set search_path = getvariable('delsert_path')
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format(
    'select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 'main.price_history' || ': a value of ' || name || ' would be changed by its type;'
  || ' alter the column, cast it, or use --full-refresh' as message
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1
)), 1)
-- The batch in the stored types, without collations.
; set variable delsert_loaded = (select 'select '
  || string_agg(case when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored else quoted end || ' as ' || quoted, ', ' order by position)
  || ' from temp.delsert_batch' from delsert_columns where brought is not null)
; set variable delsert_names = (select list(name order by position)
  from delsert_columns where brought is not null)
; drop view delsert_columns
; create or replace temp view delsert_load as from query(getvariable('delsert_loaded'))
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as update "main"."price_history" as t
set "dbt_valid_to" = m.ends
from (select * from temp.main.delsert_matched) as m
where getvariable('delsert_kind') = 'table'
  and (m.changed = 1 and t."dbt_scd_id" = m.stored_id and t."dbt_valid_to" is null)
; execute delsert_step
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as delete from temp.main.delsert_batch
where getvariable('delsert_kind') = 'table'
  and ("dbt_scd_id" in (select * from (select source_id from temp.main.delsert_matched where changed = 0) as same))
; execute delsert_step
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."price_history" by name from delsert_load where getvariable('delsert_kind') = 'table'
; execute delsert_step
; drop view if exists temp.delsert_load
; drop table temp.main.delsert_batch
; drop table temp.main.delsert_matched
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed, 'rebuilding main.price_history would lose ' || string_agg(name, ', ')
  || '; make it in the project, or drop it or the relation' as message
from (
  select name from (select left(unnest(getvariable('delsert_theirs')::varchar[]), -10) as name) where getvariable('delsert_evolved') is not null
    and (name not like 'the comment on %'
      or lower(name[16:]) in (select lower(name) from pragma_table_info('"main"."price_history"')))
  except select name from delsert_extras where getvariable('delsert_theirs') is not null order by name
) as offending having count(name) > 0
)), 1)
-- The labels of this type list what the project made. With none, it goes into the decoy.
; set variable delsert_made = (select list(distinct entry) from delsert_extras where not list_contains(coalesce(getvariable('delsert_theirs')::varchar[], []), entry))
; drop type if exists "main".delsert_made_34c14a7d9417
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_made') is null, '"delsert_decoy_34c14a7d9417"', '"main"')
; create type delsert_made_34c14a7d9417 as enum (select unnest(getvariable('delsert_made')::varchar[]))
; set search_path = getvariable('delsert_path')
; drop view delsert_extras
; drop schema "delsert_decoy_34c14a7d9417" cascade
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 5, -1, error('main.price_history' || ': a step failed'))
; commit;
