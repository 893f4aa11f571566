-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- target: "duckdb"
-- relation: "main.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["ca817e39","934fd410"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":"user_id"}
-- builds: {"kind":"table","schema":"main","name":"user_full"}
-- queries: [{"runs":"first","at":[[1220,365]],"sum":"d8ac2a83"},{"runs":"later","at":[[1776,695]],"sum":"4aa7af6a"}]

-- With its semicolons in front, this is one input to the client, which drops the rest at an error.
-- Other runners may go on. So checks count themselves, and a change is prepared in place of an error.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"

-- Lock the model: two runs cannot both make this schema.
; create schema "delsert_decoy_6ba1c5d731ae"

-- See what is stored.
; set variable delsert_kind = coalesce((select if(table_type = 'VIEW', 'view', 'table')
  from information_schema.tables where lower(table_catalog) = lower(current_database())
    and lower(table_schema) = 'main' and lower(table_name) = 'user_full'), '')

-- Drop a view of this name. DDL cannot be conditional, so if there is none, a decoy goes.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_6ba1c5d731ae"."user_full" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_6ba1c5d731ae"')
; drop view "user_full"
; set search_path = getvariable('delsert_path')

-- A first run builds the table.
; create table if not exists "main"."user_full" as
from query(case when getvariable('delsert_kind') <> 'table' then $model$
with users as (
    select user_id from "main"."user_profile"
    union
    select user_id from "main"."user_pii"
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join "main"."user_profile" as u on u.user_id = users.user_id
    left join "main"."user_pii" as p on p.user_id = users.user_id
)

select * from batch
$model$ else 'select 0' end)

-- Stage the batch, which is empty on a first run.
; create temp table delsert_batch as
from query(case when getvariable('delsert_kind') = 'table' then $model$
with users as (
    select user_id from "main"."user_profile"
    union
    select user_id from "main"."user_pii"
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join "main"."user_profile" as u on u.user_id = users.user_id
    left join "main"."user_pii" as p on p.user_id = users.user_id
)

-- A user may arrive in only one of the two sources. What is stored fills the gaps.
select
    b.user_id,
    coalesce(b.name, f.name) as name,
    coalesce(b.gender, f.gender) as gender,
    coalesce(b.email, f.email) as email,
    coalesce(b.remarks, f.remarks) as remarks
from batch as b
left join "main"."user_full" as f on f.user_id = b.user_id
$model$ else 'from "main"."user_full" limit 0' end)

-- Pair the table's columns with the batch's.
; create temp view delsert_columns as
  select t.cid as position, t.name, '"' || replace(t.name, '"', '""') || '"' as quoted,
    t.type as stored, b.type as brought
  from pragma_table_info('"main"."user_full"') as t
  left join pragma_table_info('temp.delsert_batch') as b on lower(b.name) = lower(t.name)

-- Refuse a batch that lacks a column.
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.user_full does not fit its model: '
    || string_agg(name || ' is no longer selected', ', ' order by position)
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh')
  from delsert_columns where brought is null and getvariable('delsert_kind') = 'table' having count(*) > 0), 1)

-- Refuse a value that its new type would change.
; set variable delsert_select = (select string_agg(format(
    'select {0} from {4} where try_cast(try_cast({1} as {2}) as {3}) is distinct from {1}',
    position, quoted, stored, brought, 'delsert_batch'), ' union ')
  from delsert_columns where brought <> stored)
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((
  select error('main.user_full: a value of ' || name || ' would be changed by its type; '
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
  select error('main.user_full: a stored row has no key, '
    || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
  where exists (from delsert_load where "user_id" is null) and exists (
    select encode(columns(getvariable('delsert_names'))::varchar)
    from "main"."user_full" as DBT_INTERNAL_DEST where "user_id" is null
    except all select encode(columns(getvariable('delsert_names'))::varchar)
    from delsert_load where "user_id" is null)), 1)

-- Delete the rows whose keys the batch has.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as delete from "main"."user_full"
  where "user_id" in (select "user_id" from delsert_load)
  and (typeof("user_id") <> 'VARCHAR' or encode("user_id"::varchar) in (
    select encode("user_id"::varchar) from delsert_load where typeof("user_id") = 'VARCHAR'))
; execute delsert_step
; delete from "main"."user_full" where "user_id" is null and exists (from delsert_load where "user_id" is null)

-- Insert the batch.
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as insert into "main"."user_full" by name from delsert_load
; execute delsert_step

-- Clean up, and commit only if every check has passed.
; drop view delsert_columns
; drop view delsert_load
; drop table temp.delsert_batch
; drop schema "delsert_decoy_6ba1c5d731ae" cascade
; set variable delsert_ok = if(getvariable('delsert_ok') = 3, -1, error('main.user_full: a step failed'))
; commit;
