.bail on
.mode list
.headers off

.print "[1/8] model codes"
-- Written by delsert from models/codes.sql. Change that file, not this one.
-- Builds main.codes, or merges the batch by its key (code).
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

.print "[2/8] model orders"
-- Written by delsert from models/orders.sql. Change that file, not this one.
-- Builds main.orders, or replaces the rows whose key (id) the batch has.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_59c92abbe886"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'orders'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'orders'), '')
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'orders: the columns of main.raw have changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when lower(a.col_name) in ('id', 'code', 'n') then 1 end) <> 3
  from (select column_name as col_name, data_type as col_type, column_index as col_position from duckdb_columns() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'raw') as a)
) where true)
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_59c92abbe886"."orders" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_59c92abbe886"')
; drop view "orders"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_59c92abbe886"."orders"
; set variable delsert_query = case
  when getvariable('delsert_kind') <> 'table' then $model$
select id, code, n, 1 as one
from "db"."main"."raw"
$model$ else 'select 0' end
; create table if not exists "db"."main"."orders" as
from query(getvariable('delsert_query'))
; create index if not exists delsert_index_16e79ed14650d158 on "db"."main"."orders" ("n")
; create temp table delsert_batch as
select * from (
select id, code, n, 1 as one
from "db"."main"."raw"
 where n > 1
) where getvariable('delsert_kind') = 'table'
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.orders does not fit its model: ' || names || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (select string_agg(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"db"."main"."orders"')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or a.col_type <> b.col_type
  union all
  select a.col_name || ' is new' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_batch')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('"db"."main"."orders"')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where getvariable('delsert_kind') = 'table')
; create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, b.name as batch_name, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info('"db"."main"."orders"') as t full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)
; set variable delsert_names = (select list(batch_name) from delsert_columns where stored is not null and brought is not null)
; drop view delsert_columns
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'main.orders: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.main.delsert_batch where "id" is null) and exists (
  select 1 from (
    select "id" as key_1, 1 as is_old from "db"."main"."orders" as DBT_INTERNAL_DEST where ("id" is null)
    union all select "id" as key_1, 0 from temp.main.delsert_batch where "id" is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where getvariable('delsert_kind') = 'table')
; with batch_keys as (select "id" as delsert_key_1 from temp.main.delsert_batch)
  delete from "db"."main"."orders" as DBT_INTERNAL_DEST where "id" in (from batch_keys)
; delete from "db"."main"."orders" as DBT_INTERNAL_DEST where "id" is null and exists (from temp.main.delsert_batch where "id" is null)
; insert into "db"."main"."orders" by name select columns(getvariable('delsert_names')) from temp.main.delsert_batch
; drop table temp.main.delsert_batch
; drop schema "db"."delsert_decoy_59c92abbe886" cascade
; commit;

.print "[3/8] model totals"
-- Written by delsert from models/totals.sql. Change that file, not this one.
-- Builds the table main.totals.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_73b1629c8e8c"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'totals'), '')
; create temp table delsert_shape as
select shape.* from (select 1 as one) as one left join (
select 1 as id, max(n) as n from "db"."main"."orders"
) as shape on false limit 0
; create temp table delsert_contract (
  "id" integer,
  "n" integer
)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'totals breaks its contract: ' || names || '' as message
from (select string_agg(name, ', ') as names from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_shape')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_contract')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or split_part(a.col_type, '(', 1) <> split_part(b.col_type, '(', 1)
  union all
  select a.col_name || ' is not selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_contract')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('temp.main.delsert_shape')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where true)
; drop table temp.main.delsert_shape
; drop table temp.main.delsert_contract
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_73b1629c8e8c"."totals" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_73b1629c8e8c"')
; drop view "totals"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_73b1629c8e8c"."totals"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; create temp table delsert_new as
select "id", "n" from (
select 1 as id, max(n) as n from "db"."main"."orders"
) as model
; create or replace table "db"."main"."totals" (
  "id" integer,
  "n" integer not null,
  primary key ("id"),
  check (n > 0)
)
; insert into "db"."main"."totals" from temp.delsert_new
; drop table temp.delsert_new
; create index if not exists delsert_index_4d94c9a6eb032607 on "db"."main"."totals" ("n")
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main.totals would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'totals'
) as offending) as listed where names is not null
) where true)
; drop schema "db"."delsert_decoy_73b1629c8e8c" cascade
; commit;

.print "[4/8] test unusual"
-- Written by delsert from models/schema.yml. Change that file, not this one.
-- Runs the test unusual.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main_dbt_test__audit"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_b5f6fa54c875"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(view_name) = 'unusual'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_b5f6fa54c875"."unusual" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main_dbt_test__audit"', '"db"."delsert_decoy_b5f6fa54c875"')
; drop view "unusual"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_b5f6fa54c875"."unusual"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; set variable delsert_indexes = list_concat(getvariable('delsert_indexes')::varchar[],
  (select list(constraint_text) from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual' and constraint_type in ('PRIMARY KEY', 'UNIQUE')))
; create or replace table "db"."main_dbt_test__audit"."unusual" as
select n as value_field, count(*) as n_records
from "db"."main"."totals"
group by n
having n not in (1)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main_dbt_test__audit.unusual would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main_dbt_test__audit' and lower(table_name) = 'unusual'
) as offending) as listed where names is not null
) where true)
; drop schema "db"."delsert_decoy_b5f6fa54c875" cascade
; commit;

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; select if(failed = 1, error(message), 'warning: ' || message) as warning from (
select 0 as failed, 'test unusual: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select * from "db"."main_dbt_test__audit"."unusual"
) as dbt_internal_test) as counted
where failures != 0
) where true
; commit;

.print "[5/8] model wide"
-- Written by delsert from models/wide.sql. Change that file, not this one.
-- Builds the view main.wide.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_4fe3d3101952"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'wide'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'wide'), '')
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'wide: the answer to a query has changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select coalesce(all_rows, '') from (select string_agg(line, ', ' order by line) as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from "db"."main"."raw" where id = 1
)
select '[' || coalesce('"' || replace(replace(replace(replace(replace(replace(cast(c1 as text), '%', '%25'), '"', '%22'), chr(92), '%5C'), chr(10), '%0A'), chr(13), '%0D'), chr(9), '%09') || '"', 'null') || ']' as line, case when c1 is not null then typeof(c1) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) is distinct from '["code 1"]'
) where true)
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create table "db"."delsert_decoy_4fe3d3101952"."wide" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'table', '"db"."main"', '"db"."delsert_decoy_4fe3d3101952"')
; drop table "wide"
; set search_path = getvariable('delsert_path')
; drop table if exists "db"."delsert_decoy_4fe3d3101952"."wide"
; create or replace view "db"."main"."wide" as
select n

  
    , 'code 1' as code_1
  

from "db"."main"."totals"
; drop schema "db"."delsert_decoy_4fe3d3101952" cascade
; commit;

.print "[6/8] seed kinds"
-- Written by delsert from seeds/kinds.csv. Change that file, not this one.
-- Builds the table main.kinds.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin
; create schema if not exists "db"."main"
-- Two runs at once would both make this schema, so it is the lock too.
; create schema "db"."delsert_decoy_6244c85058c1"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds'
  union all select 'view' from duckdb_views() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(view_name) = 'kinds'), '')
-- DDL cannot be conditional, so an unqualified name finds either what is in the way or a decoy.
; set variable delsert_path = current_setting('search_path')
; create view "db"."delsert_decoy_6244c85058c1"."kinds" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'view', '"db"."main"', '"db"."delsert_decoy_6244c85058c1"')
; drop view "kinds"
; set search_path = getvariable('delsert_path')
; drop view if exists "db"."delsert_decoy_6244c85058c1"."kinds"
; set variable delsert_indexes = (select list(index_name) from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds' and not starts_with(index_name, 'delsert_')
  and lower(index_name) not in (''))
; set variable delsert_indexes = list_concat(getvariable('delsert_indexes')::varchar[],
  (select list(constraint_text) from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds' and constraint_type in ('PRIMARY KEY', 'UNIQUE')))
; create or replace table "db"."main"."kinds" (
  "id" INTEGER,
  "active" BOOLEAN
)
; insert into "db"."main"."kinds" values
(1, true),
(2, false)
; set variable delsert_checked = (select error(message) from (
select 1 as failed, 'rebuilding main.kinds would lose the index ' || names || '; make it in a post-hook or with `indexes`, or drop it or the table' as message
from (select string_agg(name, ', ') as names from (
  select unnest(getvariable('delsert_indexes')::varchar[]) as name
  except select index_name from duckdb_indexes() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds'
  except select constraint_text from duckdb_constraints() where lower(database_name) = lower('db') and lower(schema_name) = 'main' and lower(table_name) = 'kinds'
) as offending) as listed where names is not null
) where true)
; drop schema "db"."delsert_decoy_6244c85058c1" cascade
; commit;

.print "[7/8] model events"
-- Written by delsert from models/events.sql. Change that file, not this one.
-- Builds main.events, or appends the batch.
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

.print "[8/8] snapshot history"
-- Written by delsert from snapshots/history.sql. Change that file, not this one.
-- Builds main.history, or adds the new versions of its rows.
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
