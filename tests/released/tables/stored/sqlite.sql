.bail on
.timeout 3600000
.mode list
.headers off
.output /dev/null
.dbconfig dqs_dml off
.output
attach './main_dbt_test__audit.db' as "main_dbt_test__audit";

.print "[1/8] model codes"
-- Written by delsert from models/codes.sql. Change that file, not this one.
-- Builds main.codes, or merges the batch by its key (code).
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'codes' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.codes is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."codes" as
select code, n from "main"."raw"
; create temp table delsert_batch as
select * from (
select code, n from "main"."raw"
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.codes does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('codes', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."codes" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."codes" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.codes' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."codes" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
; create index if not exists "main".delsert_key_9547_cb7daaaf6e54 on "codes" (`code`)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.codes: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.delsert_batch where `code` is null) and exists (
  select 1 from (
    select `code` as key_1, 1 as is_old from "main"."codes" as DBT_INTERNAL_DEST where (`code` is null)
    union all select `code` as key_1, 0 from temp.delsert_batch where `code` is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where (select kind = 'table' from temp.delsert_state)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.codes: the batch has several rows for one stored key, so a merge cannot choose; use delete+insert' as message
from (select 1 as one) as one where exists (
  select 1 from temp.delsert_batch as DBT_INTERNAL_SOURCE group by DBT_INTERNAL_SOURCE.`code` having count(*) > 1) and exists (
  select 1 from (select *, count(*) over (partition by DBT_INTERNAL_SOURCE.`code`) as delsert_copies from temp.delsert_batch as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join "main"."codes" as DBT_INTERNAL_DEST on DBT_INTERNAL_DEST.`code` is DBT_INTERNAL_SOURCE.`code` where delsert_copies > 1)
) where (select kind = 'table' from temp.delsert_state)
; create temp table delsert_new as select DBT_INTERNAL_SOURCE.* from temp.delsert_batch as DBT_INTERNAL_SOURCE
  where not exists (select 1 from "main"."codes" as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST.`code` is DBT_INTERNAL_SOURCE.`code`)
; update "main"."codes" as DBT_INTERNAL_DEST
set `code` = DBT_INTERNAL_SOURCE.`code`, `n` = DBT_INTERNAL_SOURCE.`n`
from temp.delsert_batch as DBT_INTERNAL_SOURCE
where DBT_INTERNAL_DEST.`code` is DBT_INTERNAL_SOURCE.`code`
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."codes" select stored.* from (select * from "main"."codes" limit 0) as stored natural right join temp.delsert_new
; drop table temp.delsert_new
; drop table temp.delsert_batch
; drop table temp.delsert_state
; commit;

.print "[2/8] model orders"
-- Written by delsert from models/orders.sql. Change that file, not this one.
-- Builds main.orders, or replaces the rows whose key (id) the batch has.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'orders' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'orders: the columns of main.raw have changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when lower(a.col_name) in ('id', 'code', 'n') then 1 end) <> 3
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('raw', 'main')) as a)
) where true
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."orders" as
select id, code, n, 1 as one
from "main"."raw"
; create index if not exists "main".delsert_index_16e79ed14650d158 on "orders" (`n`)
; create temp table delsert_batch as
select * from (
select id, code, n, 1 as one
from "main"."raw"
 where n > 1
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders does not fit its model: ' || names || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('orders', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
  union all
  select a.col_name || ' is new' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('orders', 'main')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."orders" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."orders" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."orders" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
; create index if not exists "main".delsert_key_7881_59c92abbe886 on "orders" (`id`)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.orders: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct' as message
from (select 1 as one) as one where exists (select 1 from temp.delsert_batch where `id` is null) and exists (
  select 1 from (
    select `id` as key_1, 1 as is_old from "main"."orders" as DBT_INTERNAL_DEST where (`id` is null)
    union all select `id` as key_1, 0 from temp.delsert_batch where `id` is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) where (select kind = 'table' from temp.delsert_state)
; create temp table delsert_keys as select distinct `id` as delsert_key_1 from temp.delsert_batch
; delete from "main"."orders" as DBT_INTERNAL_DEST where (`id`) in (select * from temp.delsert_keys)
; create index temp.delsert_keys_index on delsert_keys (delsert_key_1)
; delete from "main"."orders" as DBT_INTERNAL_DEST
  where exists (select 1 from temp.delsert_keys where delsert_key_1 is null) and (`id` is null)
    and exists (select 1 from temp.delsert_keys where delsert_key_1 is `id`)
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."orders" select stored.* from (select * from "main"."orders" limit 0) as stored natural right join temp.delsert_batch
; drop table temp.delsert_keys
; drop table temp.delsert_batch
; drop table temp.delsert_state
; commit;

.print "[3/8] model totals"
-- Written by delsert from models/totals.sql. Change that file, not this one.
-- Builds the table main.totals.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'totals' collate nocase and type in ('table', 'view')), '') as kind
; create temp table delsert_shape as
select shape.* from (select 1 as one) as one left join (
select 1 as id, max(n) as n from "main"."orders"
) as shape on false limit 0
; create temp table delsert_contract (
  `id` integer,
  `n` integer
)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'totals breaks its contract: ' || names || '' as message
from (select group_concat(name, ', ') as names from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_shape', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_contract', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or false
  union all
  select a.col_name || ' is not selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_contract', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_shape', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_shape
; drop table temp.delsert_contract
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.totals is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table "main"."delsert_new_73b1629c8e8c" (
  `id` integer,
  `n` integer not null,
  primary key (`id`),
  check (n > 0)
)
; insert into "main"."delsert_new_73b1629c8e8c"
select `id`, `n` from (
select 1 as id, max(n) as n from "main"."orders"
) as model
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main.totals would change the rows of ' || names || '; turn foreign_keys off for this run' as message
from (select group_concat(name, ', ') as names from (
  select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k, pragma_foreign_keys as p
  where p.foreign_keys and k.`table` = 'totals' collate nocase and k.on_delete <> 'NO ACTION'
) as offending) as listed where names is not null
) where true
; create temp table delsert_kept as select name from "main".sqlite_master
  where tbl_name = 'totals' collate nocase and type in ('index', 'trigger') and sql is not null and name not glob 'delsert_*'
    and lower(name) not in ('')
; drop table if exists "main"."totals"
-- Or the views on the table would stop the rename.
; pragma legacy_alter_table = on
; alter table "main"."delsert_new_73b1629c8e8c" rename to "totals"
; pragma legacy_alter_table = off
; create index if not exists "main".delsert_index_4d94c9a6eb032607 on "totals" (`n`)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.totals would lose the index or trigger ' || names || '; make it in a post-hook, or drop it' as message
from (select group_concat(name, ', ') as names from (
  select name from temp.delsert_kept except select name from "main".sqlite_master
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_kept
; drop table temp.delsert_state
; commit;

.print "[4/8] test unusual"
-- Written by delsert from models/schema.yml. Change that file, not this one.
-- Runs the test unusual.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main_dbt_test__audit".sqlite_master where name = 'unusual' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main_dbt_test__audit.unusual is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table "main_dbt_test__audit"."delsert_new_b5f6fa54c875" as
select n as value_field, count(*) as n_records
from "main"."totals"
group by n
having n not in (1)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main_dbt_test__audit.unusual would change the rows of ' || names || '; turn foreign_keys off for this run' as message
from (select group_concat(name, ', ') as names from (
  select m.name from "main_dbt_test__audit".sqlite_master as m, pragma_foreign_key_list(m.name, 'main_dbt_test__audit') as k, pragma_foreign_keys as p
  where p.foreign_keys and k.`table` = 'unusual' collate nocase and k.on_delete <> 'NO ACTION'
) as offending) as listed where names is not null
) where true
; create temp table delsert_kept as select name from "main_dbt_test__audit".sqlite_master
  where tbl_name = 'unusual' collate nocase and type in ('index', 'trigger') and sql is not null and name not glob 'delsert_*'
    and lower(name) not in ('')
; drop table if exists "main_dbt_test__audit"."unusual"
-- Or the views on the table would stop the rename.
; pragma legacy_alter_table = on
; alter table "main_dbt_test__audit"."delsert_new_b5f6fa54c875" rename to "unusual"
; pragma legacy_alter_table = off
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main_dbt_test__audit.unusual would lose the index or trigger ' || names || '; make it in a post-hook, or drop it' as message
from (select group_concat(name, ', ') as names from (
  select name from temp.delsert_kept except select name from "main_dbt_test__audit".sqlite_master
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_kept
; drop table temp.delsert_state
; commit;

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
select 0 as failed, 'test unusual: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select * from "main_dbt_test__audit"."unusual"
) as dbt_internal_test) as counted
where failures != 0
) where true
; commit;

.print "[5/8] model wide"
-- Written by delsert from models/wide.sql. Change that file, not this one.
-- Builds the view main.wide.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'wide' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'wide: the answer to a query has changed since the compile; probe again and recompile' as message
from (select 1 as one) as one where (select coalesce(all_rows, '') from (select group_concat(line, ', ') as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from "main"."raw" where id = 1
)
select '[' || coalesce('"' || replace(replace(replace(replace(replace(replace(cast(c1 as text), char(37), '%25'), char(34), '%22'), char(92), '%5C'), char(10), '%0A'), char(13), '%0D'), char(9), '%09') || '"', 'null') || ']' as line, case when c1 is not null then typeof(c1) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) is not '["code 1"]'
) where true
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.wide is a table, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'table' from temp.delsert_state)
; drop view if exists "main"."wide"
; create view "main"."wide" as
select n

  
    , 'code 1' as code_1
  

from "main"."totals"
-- A view's query is not checked until it is read.
; select * from "main"."wide" limit 0
; drop table temp.delsert_state
; commit;

.print "[6/8] seed kinds"
-- Written by delsert from seeds/kinds.csv. Change that file, not this one.
-- Builds the table main.kinds.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'kinds' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.kinds is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table "main"."delsert_new_6244c85058c1" (
  `id` INTEGER,
  `active` INTEGER
)
; insert into "main"."delsert_new_6244c85058c1" values
(1, true),
(2, false)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main.kinds would change the rows of ' || names || '; turn foreign_keys off for this run' as message
from (select group_concat(name, ', ') as names from (
  select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k, pragma_foreign_keys as p
  where p.foreign_keys and k.`table` = 'kinds' collate nocase and k.on_delete <> 'NO ACTION'
) as offending) as listed where names is not null
) where true
; create temp table delsert_kept as select name from "main".sqlite_master
  where tbl_name = 'kinds' collate nocase and type in ('index', 'trigger') and sql is not null and name not glob 'delsert_*'
    and lower(name) not in ('')
; drop table if exists "main"."kinds"
-- Or the views on the table would stop the rename.
; pragma legacy_alter_table = on
; alter table "main"."delsert_new_6244c85058c1" rename to "kinds"
; pragma legacy_alter_table = off
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.kinds would lose the index or trigger ' || names || '; make it in a post-hook, or drop it' as message
from (select group_concat(name, ', ') as names from (
  select name from temp.delsert_kept except select name from "main".sqlite_master
) as offending) as listed where names is not null
) where true
; drop table temp.delsert_kept
; drop table temp.delsert_state
; commit;

.print "[7/8] model events"
-- Written by delsert from models/events.sql. Change that file, not this one.
-- Builds main.events, or appends the batch.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'events' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.events is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."events" as
with __dbt__cte__active_kinds as (
select * from "main"."kinds" where active
)
select id, active from __dbt__cte__active_kinds
; create temp table delsert_batch as
select * from (
with __dbt__cte__active_kinds as (
select * from "main"."kinds" where active
)
select id, active from __dbt__cte__active_kinds
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.events does not fit its model: ' || names || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('events', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."events" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."events" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.events' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."events" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."events" select stored.* from (select * from "main"."events" limit 0) as stored natural right join temp.delsert_batch
; drop table temp.delsert_batch
; drop table temp.delsert_state
; commit;

.print "[8/8] snapshot history"
-- Written by delsert from snapshots/history.sql. Change that file, not this one.
-- Builds main.history, or adds the new versions of its rows.
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; create temp table delsert_state as select coalesce((select type from "main".sqlite_master where name = 'history' collate nocase and type in ('table', 'view')), '') as kind
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.history is a view, which a SQLite script cannot replace by the other kind; drop it first' as message
) where (select kind = 'view' from temp.delsert_state)
; create table if not exists "main"."history" as
select source.*,
  quote(`id`) || '|' || quote(strftime('%Y-%m-%d %H:%M:%f', 'now')) as `dbt_scd_id`,
  strftime('%Y-%m-%d %H:%M:%f', 'now') as `dbt_updated_at`,
  strftime('%Y-%m-%d %H:%M:%f', 'now') as `dbt_valid_from`,
  case when false then strftime('%Y-%m-%d %H:%M:%f', 'now') end /* a NULL of its type */ as `dbt_valid_to`
from (
select id, n from "main"."totals"
) as source
; create temp table delsert_batch as
select * from (
select source.*,
  quote(`id`) || '|' || quote(strftime('%Y-%m-%d %H:%M:%f', 'now')) as `dbt_scd_id`,
  strftime('%Y-%m-%d %H:%M:%f', 'now') as `dbt_updated_at`,
  strftime('%Y-%m-%d %H:%M:%f', 'now') as `dbt_valid_from`,
  case when false then strftime('%Y-%m-%d %H:%M:%f', 'now') end /* a NULL of its type */ as `dbt_valid_to`
from (
select id, n from "main"."totals"
) as source
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'history: the source has several rows for one unique_key, so their history cannot be told apart' as message
from (select 1 as one) as one where exists (select 1 from temp.delsert_batch group by `id` having count(*) > 1)
  or exists (select 1 from temp.delsert_batch group by `dbt_scd_id` having count(*) > 1)
) where (select kind = 'table' from temp.delsert_state)
; create temp table delsert_matched as
select * from (
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`n` is not s.`n` then 1 else 0 end as changed
from (select stored_rows.*, `id` as delsert_key_0 from "main"."history" as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `id` as delsert_key_0 from temp.delsert_batch as source_rows) as s on t.delsert_key_0 = s.delsert_key_0
union all
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`n` is not s.`n` then 1 else 0 end as changed
from (select stored_rows.*, `id` as delsert_key_0 from "main"."history" as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `id` as delsert_key_0 from temp.delsert_batch as source_rows) as s on t.delsert_key_0 is s.delsert_key_0
where s.delsert_key_0 is null
) limit iif((select kind = 'table' from temp.delsert_state), -1, 0)
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.history does not fit its model: ' || names || ' (on_schema_change is append_new_columns); alter the table, or use --full-refresh' as message
from (select group_concat(name, ', ') as names from (
  select case when b.col_name is null then a.col_name || ' is no longer selected' else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('history', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'
  union all
  select a.col_name || ' is new' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('history', 'main')) as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) where (select kind = 'table' from temp.delsert_state)
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
; create temp table delsert_fit as select * from "main"."history" limit 0
; insert into temp.delsert_fit select stored.* from (select * from "main"."history" limit 0) as stored natural right join temp.delsert_batch
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.history' || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from "main"."history" limit 0) as stored natural right join temp.delsert_batch except select * from temp.delsert_fit)
) where (select kind = 'table' from temp.delsert_state)
; drop table temp.delsert_fit
; update "main"."history" as t
set `dbt_valid_to` = m.ends
from (select * from temp.delsert_matched) as m
where (select kind = 'table' from temp.delsert_state) and (m.changed = 1 and t.`dbt_scd_id` = m.stored_id and t.`dbt_valid_to` is null)
; delete from temp.delsert_batch where (select kind = 'table' from temp.delsert_state) and (`dbt_scd_id` in (select * from (select source_id from temp.delsert_matched where changed = 0) as same))
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
; insert into "main"."history" select stored.* from (select * from "main"."history" limit 0) as stored natural right join temp.delsert_batch
; drop table temp.delsert_batch
; drop table temp.delsert_matched
; drop table temp.delsert_state
; commit;
