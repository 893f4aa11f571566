-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- target: "duckdb"
-- relation: "main.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"VARCHAR","name":"VARCHAR","price_cents":"INTEGER","changed_on":"DATE","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["814ca8a7","edf4ea3e"]
-- generator: 2
-- config: {"strategy":"timestamp","unique_key":"sku","updated_at":"changed_on"}
-- builds: {"kind":"table","schema":"main","name":"price_history"}
-- history: {"compares":"updated_at","updated_at":"changed_on","hard_deletes":"ignore","added_columns":["dbt_scd_id","dbt_updated_at","dbt_valid_from","dbt_valid_to"],"macros":"0ccedf47"}
-- queries: [{"runs":"all","at":[[3612,31]],"sum":"9b1cb137"}]

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"

-- Lock the model: two runs cannot both make this schema.
; create schema "delsert_decoy_34c14a7d9417"

-- See what is stored.
; set variable delsert_kind = coalesce((select if(table_type = 'VIEW', 'view', 'table')
  from information_schema.tables where lower(table_catalog) = lower(current_database())
    and lower(table_schema) = 'main' and lower(table_name) = 'price_history'), '')

-- Picks this relation's rows from the catalog.
; create or replace temp macro delsert_is_target(database_name, schema_name, name) as
  lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(name) = 'price_history'

-- List what it has besides its rows, and which of that the project has no record of making.
; create or replace temp macro delsert_extras() as table
select name, name || ' #' || left(md5(detail), 8) as entry from (
  select unnest(regexp_extract_all(sql, '(?:"[^"]*"|[^ (]+) VARCHAR COLLATE [\w.]+')) as name, '' as detail
    from duckdb_tables() where delsert_is_target(database_name, schema_name, table_name)
  union all select 'the index ' || index_name, ''
    from duckdb_indexes() where delsert_is_target(database_name, schema_name, table_name)
    and not regexp_full_match(index_name, 'delsert_.*|[0-9a-f]{32}') and comment is distinct from 'delsert'
  union all select constraint_text || ' on ' || constraint_column_names::varchar, ''
    from duckdb_constraints() where delsert_is_target(database_name, schema_name, table_name)
  union all select unnest(['the default of ', 'the comment on ']) || column_name, unnest([column_default, comment])
    from duckdb_columns() where delsert_is_target(database_name, schema_name, table_name)
  union all select 'its comment', comment
    from (from duckdb_tables() union all by name select *, view_name as table_name from duckdb_views())
    where delsert_is_target(database_name, schema_name, table_name)
  union all select 'the trigger ' || trigger_name, '' from query(if(version() like 'v1.%',
      'select *, null as trigger_name from duckdb_indexes() limit 0', 'from duckdb_triggers()'))
    where delsert_is_target(database_name, schema_name, table_name)
) where detail is not null
; set variable delsert_theirs = (select list(entry) from delsert_extras()
  where getvariable('delsert_kind') <> '' and entry not in (select unnest(labels) from duckdb_types()
    where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(type_name) = 'delsert_made_34c14a7d9417'))

-- Drop a view of this name. DDL cannot be conditional, so if there is none, a decoy goes.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_34c14a7d9417"."price_history" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_34c14a7d9417"')
; drop view "price_history"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_34c14a7d9417"."price_history"

-- The model.
; create temp view delsert_model as
select source.*,
  md5(cast(coalesce(cast("sku" as TEXT), '') || '|'
  || coalesce(cast(changed_on as TEXT), '') as TEXT)) as "dbt_scd_id",
  changed_on as "dbt_updated_at",
  changed_on as "dbt_valid_from",
  case when false then changed_on end /* a NULL of its type */ as "dbt_valid_to"
from (
select * from "main"."products"
) as source

-- A first run builds the table.
; create table if not exists "main"."price_history" as from delsert_model

-- Refuse a source that has a key twice.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
from query(case when getvariable('delsert_kind') <> 'table' then $model$
select error('price_history: the source has several rows for one unique_key, '
  || 'so their history cannot be told apart')
where exists (select 1 from "main"."price_history"
  group by "sku",
    encode(if(typeof("sku") = 'VARCHAR', "sku"::varchar, '')) having count(*) > 1)
  or exists (select 1 from "main"."price_history"
  group by "dbt_scd_id" having count(*) > 1)
$model$ else 'select null limit 0' end)), 1)

-- Stage the batch, which is empty on a first run.
; create temp table delsert_batch as from delsert_model where getvariable('delsert_kind') = 'table'

-- Pair the table's columns with the batch's.
; create temp view delsert_columns as
  select coalesce(t.cid, b.cid + 100000) as position, coalesce(t.name, b.name) as name,
    '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted, t.type as stored, b.type as brought
  from pragma_table_info('"main"."price_history"') as t
  full join pragma_table_info('temp.delsert_batch') as b on lower(b.name) = lower(t.name)

-- Refuse a value that its new type would change.
; set variable delsert_select = (select string_agg(format(
    'select {0} from {4} where try_cast(try_cast({1} as {2}) as {3}) is distinct from {1}',
    position, quoted, stored, brought, 'delsert_batch'), ' union ')
  from delsert_columns where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.price_history: a value of ' || name || ' would be changed by its type; '
    || 'alter the column, cast it, or use --full-refresh')
  from delsert_columns where position in (from query(coalesce(getvariable('delsert_select'), 'select -1')))), 1)

-- Give the batch the stored types, without collations.
; set variable delsert_loaded = (select 'select ' || string_agg(case
    when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored
    else quoted end || ' as ' || quoted, ', ' order by position asc) || ' from delsert_batch'
  from delsert_columns where brought is not null)
; create or replace temp table delsert_batch as from query(getvariable('delsert_loaded'))

-- Refuse a source that has a key twice.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
from query(case when getvariable('delsert_kind') = 'table' then $model$
select error('price_history: the source has several rows for one unique_key, '
  || 'so their history cannot be told apart')
where exists (select 1 from temp.main.delsert_batch
  group by "sku",
    encode(if(typeof("sku") = 'VARCHAR', "sku"::varchar, '')) having count(*) > 1)
  or exists (select 1 from temp.main.delsert_batch
  group by "dbt_scd_id" having count(*) > 1)
$model$ else 'select null limit 0' end)), 1)

-- Pair each current version with its row of the batch.
; create temp table delsert_matched as
select * from (
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from"
  then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0
  from "main"."price_history" as stored_rows
  where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0
  from temp.main.delsert_batch as source_rows) as s
  on t.delsert_key_0 = s.delsert_key_0
    and (typeof(t.delsert_key_0) <> 'VARCHAR'
      or encode(t.delsert_key_0::varchar) is not distinct from encode(s.delsert_key_0::varchar))
union all
select t."dbt_scd_id" as stored_id, s."dbt_scd_id" as source_id, s."dbt_valid_from" as ends,
  case when t."dbt_valid_from" < s."dbt_valid_from"
  then 1 else 0 end as changed
from (select stored_rows.*, "sku" as delsert_key_0
  from "main"."price_history" as stored_rows
  where "dbt_valid_to" is null) as t
join (select source_rows.*, "sku" as delsert_key_0
  from temp.main.delsert_batch as source_rows) as s
  on t.delsert_key_0 is not distinct from s.delsert_key_0
    and (typeof(t.delsert_key_0) <> 'VARCHAR'
      or encode(t.delsert_key_0::varchar) is not distinct from encode(s.delsert_key_0::varchar))
where s.delsert_key_0 is null
) where getvariable('delsert_kind') = 'table'

-- Work out the table's new columns, if any change.
; set variable delsert_evolved = (
  select string_agg(if(wanted = stored, quoted,
    'cast(' || if(stored is null, 'null', quoted) || ' as ' || wanted || ') as ' || quoted), ', ' order by position asc)
  from (select *, coalesce(stored, brought) as wanted from delsert_columns)
  having bool_or(wanted is distinct from stored) and getvariable('delsert_kind') = 'table')

-- Columns change by building the table again. If none has to, a decoy is built instead.
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_evolved') is null, '"delsert_decoy_34c14a7d9417"', '"main"')
; create or replace table "price_history" as from query(coalesce(
  'select ' || getvariable('delsert_evolved') || ' from ' || '"main"."price_history"',
  'select 0 limit 0'))
; set search_path = getvariable('delsert_path')
; create temp view delsert_load as from query(getvariable('delsert_loaded'))

-- Close the versions that have ended.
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
  and ("dbt_scd_id" in (select * from
  (select source_id from temp.main.delsert_matched where changed = 0) as same))
; execute delsert_step

-- Insert the batch.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."price_history" by name from delsert_load
  where getvariable('delsert_kind') = 'table'
; execute delsert_step

-- Refuse to lose what others gave it.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  from query(if(getvariable('delsert_theirs') is not null, $check$
  select error('rebuilding main.price_history would lose ' || string_agg(name, ', ' order by name)
    || '; make it in the project, or drop it or the relation')
  from (select distinct left(entry, -10) as name
    from unnest(getvariable('delsert_theirs')::varchar[]) as t (entry))
  where name not in (select name from delsert_extras())
  and getvariable('delsert_evolved') is not null
    -- A comment may go with its column.
    and (name not like 'the comment on %'
      or lower(name[16:]) in (select lower(name) from pragma_table_info('"main"."price_history"')))
  having count(*) > 0
  $check$, 'select null limit 0'))), 1)

-- Record what the project made, as the labels of a type. With none, the type goes into the decoy.
; drop type if exists "main".delsert_made_34c14a7d9417
; set variable delsert_made = (select list(distinct entry) from delsert_extras()
  where not list_contains(coalesce(getvariable('delsert_theirs')::varchar[], []), entry))
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_made') is null, '"delsert_decoy_34c14a7d9417"', '"main"')
; create type delsert_made_34c14a7d9417 as enum (select unnest(getvariable('delsert_made')::varchar[]))
; set search_path = getvariable('delsert_path')

-- Clean up, and commit only if every check has passed.
; drop view delsert_model
; drop view delsert_columns
; drop view delsert_load
; drop table temp.delsert_batch
; drop table temp.delsert_matched
; drop macro table delsert_extras
; drop macro delsert_is_target
; drop schema "delsert_decoy_34c14a7d9417" cascade
; set variable delsert_ok = if(getvariable('delsert_ok') = 4, -1, error('main.price_history: a step failed'))
; commit;
