-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- target: "duckdb"
-- relation: "main.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"DATE"}
-- digests: ["25afde59","fd6d8cde"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":["created_at"]}
-- builds: {"kind":"table","schema":"main","name":"full_sample_purchase_history"}
-- queries: [{"runs":"all","at":[[1170,155]],"sum":"d016eed8"}]

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"

-- Lock the model: two runs cannot both make this schema.
; create schema "delsert_decoy_0650ad9198bb"

-- See what is stored.
; set variable delsert_kind = coalesce((select if(table_type = 'VIEW', 'view', 'table')
  from information_schema.tables where lower(table_catalog) = lower(current_database())
    and lower(table_schema) = 'main' and lower(table_name) = 'full_sample_purchase_history'), '')

-- Drop a view of this name. DDL cannot be conditional, so if there is none, a decoy goes.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_0650ad9198bb"."full_sample_purchase_history" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_0650ad9198bb"')
; drop view "full_sample_purchase_history"
; set search_path = getvariable('delsert_path')

-- The model.
; create temp view delsert_model as
WITH batch AS (
  SELECT purchase_id, item_name, number, created_at::DATE AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch

-- A first run builds the table.
; create table if not exists "main"."full_sample_purchase_history" as from delsert_model

-- Stage the batch, which is empty on a first run.
; create temp table delsert_batch as from delsert_model where getvariable('delsert_kind') = 'table'

-- Pair the table's columns with the batch's.
; create temp view delsert_columns as
  select t.cid as position, t.name, '"' || replace(t.name, '"', '""') || '"' as quoted,
    t.type as stored, b.type as brought
  from pragma_table_info('"main"."full_sample_purchase_history"') as t
  left join pragma_table_info('temp.delsert_batch') as b on lower(b.name) = lower(t.name)

-- Refuse a batch that lacks a column.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.full_sample_purchase_history does not fit its model: '
    || string_agg(name || ' is no longer selected', ', ' order by position)
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh')
  from delsert_columns where brought is null and getvariable('delsert_kind') = 'table' having count(*) > 0), 1)

-- Refuse a value that its new type would change.
; set variable delsert_select = (select string_agg(format(
    'select {0} from {4} where try_cast(try_cast({1} as {2}) as {3}) is distinct from {1}',
    position, quoted, stored, brought, 'delsert_batch'), ' union ')
  from delsert_columns where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.full_sample_purchase_history: a value of ' || name || ' would be changed by its type; '
    || 'alter the column, cast it, or use --full-refresh')
  from delsert_columns where position in (from query(coalesce(getvariable('delsert_select'), 'select -1')))), 1)

-- Give the batch the stored types, without collations.
; set variable delsert_loaded = (select 'select ' || string_agg(case
    when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored
    else quoted end || ' as ' || quoted, ', ' order by position asc) || ' from delsert_batch'
  from delsert_columns where brought is not null)
; create temp view delsert_load as from query(getvariable('delsert_loaded'))

-- Refuse to replace a row that has no key by anything but its own copy.
; set variable delsert_names = (select list(name) from delsert_columns where brought is not null)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.full_sample_purchase_history: a stored row has no key, '
    || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
  where exists (from delsert_load where "created_at" is null) and exists (
    select encode(columns(getvariable('delsert_names'))::varchar)
    from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST where "created_at" is null
    except all select encode(columns(getvariable('delsert_names'))::varchar)
    from delsert_load where "created_at" is null)), 1)

-- Delete the rows whose keys the batch has.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as delete from "main"."full_sample_purchase_history"
  where "created_at" in (select "created_at" from delsert_load)
  and (typeof("created_at") <> 'VARCHAR' or encode("created_at"::varchar) in (
    select encode("created_at"::varchar) from delsert_load where typeof("created_at") = 'VARCHAR'))
; execute delsert_step
; delete from "main"."full_sample_purchase_history" where "created_at" is null
  and exists (from delsert_load where "created_at" is null)

-- Insert the batch.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."full_sample_purchase_history" by name from delsert_load
; execute delsert_step

-- Clean up, and commit only if every check has passed.
; drop view delsert_model
; drop view delsert_columns
; drop view delsert_load
; drop table temp.delsert_batch
; drop schema "delsert_decoy_0650ad9198bb" cascade
; set variable delsert_ok = if(getvariable('delsert_ok') = 3, -1,
  error('main.full_sample_purchase_history: a step failed'))
; commit;
