-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- relation: "main.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["ca817e39","c883f2f8"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "delsert_decoy_6ba1c5d731ae"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(table_name) = 'user_full'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database()) and lower(schema_name) = 'main' and lower(view_name) = 'user_full'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "delsert_decoy_6ba1c5d731ae"."user_full" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"main"', '"delsert_decoy_6ba1c5d731ae"')
; drop view "user_full"
; set search_path = getvariable('delsert_path')
; drop view if exists "delsert_decoy_6ba1c5d731ae"."user_full"
; set variable delsert_query = case
  when getvariable('delsert_kind') <> 'table' then $model$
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
$model$ else 'select 0' end
; create table if not exists "main"."user_full" as
from query(getvariable('delsert_query'))
; create temp table delsert_batch as
select * from (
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
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.user_full does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is no longer selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"main"."user_full"')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where getvariable('delsert_kind') = 'table')
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"main"."user_full"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
-- No value may change on its way into another type.
; set variable delsert_select = (
  select string_agg(format('select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    'temp.delsert_batch', quoted, brought, '''' || replace(name, '''', '''''') || '''', stored), ' union all ')
  from delsert_columns as c  where brought <> stored)
; set variable delsert_checked = (select error('main.user_full' || ': a value of ' || name || ' would be changed by its type; alter the column, cast it, or use --full-refresh')
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.user_full: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch where "user_id" is null) and exists (
  select 1 from (
    select "user_id" as key_1, 1 as is_old from "main"."user_full" as DBT_INTERNAL_DEST where ("user_id" is null)
    union all select "user_id" as key_1, 0 from temp.main.delsert_batch where "user_id" is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where getvariable('delsert_kind') = 'table')
; with batch_keys as (select "user_id" as delsert_key_1 from temp.main.delsert_batch)
  delete from "main"."user_full" as DBT_INTERNAL_DEST where "user_id" in (from batch_keys)
; delete from "main"."user_full" as DBT_INTERNAL_DEST where "user_id" is null and exists (from temp.main.delsert_batch where "user_id" is null)
; insert into "main"."user_full" by name select columns(getvariable('delsert_names')) from temp.main.delsert_batch
; drop table temp.main.delsert_batch
; drop schema "delsert_decoy_6ba1c5d731ae" cascade
; commit;
