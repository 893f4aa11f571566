-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- relation: "main.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"varchar(12)","name":"TEXT","price_cents":"INTEGER","changed_on":"TEXT","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["814ca8a7","761658be"]
-- generator: 2

-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, (select type from "main".sqlite_master where name = 'price_history' collate nocase and type in ('table', 'view')), '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.price_history is a view, which a SQLite script cannot replace by the other kind; drop it first' as message where kind = 'view'
)), 1);
savepoint delsert;
create table if not exists "main"."price_history" as
select source.*,
  quote(`sku`) || '|' || quote(changed_on) as `dbt_scd_id`,
  changed_on as `dbt_updated_at`,
  changed_on as `dbt_valid_from`,
  case when false then changed_on end /* a NULL of its type */ as `dbt_valid_to`
from (
select * from "main"."products"
) as source
; update delsert_run set ok = ok + 1;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed,
  'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
where exists (select 1 from "main"."price_history"
  group by `sku` collate binary having count(*) > 1)
  or exists (select 1 from "main"."price_history"
  group by `dbt_scd_id` having count(*) > 1)
) where (select kind <> 'table' from delsert_run)), 1);
savepoint delsert;
create temp table delsert_batch as
select * from (
select source.*,
  quote(`sku`) || '|' || quote(changed_on) as `dbt_scd_id`,
  changed_on as `dbt_updated_at`,
  changed_on as `dbt_valid_from`,
  case when false then changed_on end /* a NULL of its type */ as `dbt_valid_to`
from (
select * from "main"."products"
) as source
) limit iif((select kind = 'table' from delsert_run), -1, 0);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed,
  'price_history: the source has several rows for one unique_key, so their history cannot be told apart' as message
where exists (select 1 from temp.delsert_batch
  group by `sku` collate binary having count(*) > 1)
  or exists (select 1 from temp.delsert_batch
  group by `dbt_scd_id` having count(*) > 1)
) where (select kind = 'table' from delsert_run)), 1);
savepoint delsert;
create temp table delsert_matched as
select * from (
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from "main"."price_history" as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from temp.delsert_batch as source_rows) as s
  on t.delsert_key_0 = +s.delsert_key_0 and t.delsert_key_0 = +s.delsert_key_0 collate binary
union all
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from "main"."price_history" as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from temp.delsert_batch as source_rows) as s
  on t.delsert_key_0 is +s.delsert_key_0 and t.delsert_key_0 is +s.delsert_key_0 collate binary
where s.delsert_key_0 is null
) limit iif((select kind = 'table' from delsert_run), -1, 0);
update delsert_run set ok = ok + 1 where (select count(*) from (select * from temp.delsert_matched limit 0)) = 0;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.price_history does not fit its model: ' || group_concat(name, ', ')
  || ' (on_schema_change is append_new_columns); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('price_history', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_type = 'TEXT' and a.col_type <> ''
    and not (a.col_type like '%char%' or a.col_type like '%text%' or a.col_type like '%lob%'
    or a.col_type like '%date%' or a.col_type like '%time%')
  union all
  select a.col_name || ' is new' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('price_history', 'main')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
) where (select kind = 'table' from delsert_run)), 1);
savepoint delsert;
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
create temp table delsert_fit as select * from "main"."price_history" limit 0;
insert into delsert_fit select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.price_history' || ': a value would be changed by the type of its column; cast it, or use --full-refresh'
  as message
from (select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch except select * from delsert_fit)
)), 1);
savepoint delsert;
create temp trigger delsert_watch after update on "main"."price_history"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
update "main"."price_history" as t
set `dbt_valid_to` = m.ends
from (select * from temp.delsert_matched) as m
where (select kind = 'table' from delsert_run)
  and (m.changed = 1 and t.`dbt_scd_id` = m.stored_id and t.`dbt_valid_to` is null);
update delsert_run set ok = ok + 1 where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
savepoint delsert;
create temp trigger delsert_watch after delete on temp.delsert_batch
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
delete from temp.delsert_batch
where (select kind = 'table' from delsert_run)
  and (`dbt_scd_id` in (select * from (select source_id from temp.delsert_matched where changed = 0) as same));
update delsert_run set ok = ok + 1 where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.price_history: the script cannot fill ' || group_concat(name, ', ')
  || ', which the compile did not expect; list the model''s columns, or describe its inputs with --catalog' as message
from (
  select name from pragma_table_info('price_history', 'main')
  where lower(name) not in ('sku', 'name', 'price_cents', 'changed_on', 'dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to') and lower(name) in (select lower(name) from pragma_table_info('delsert_batch', 'temp'))
) as offending having count(name) > 0
)), 1);
update delsert_run set seen = (select (select count(*) from "main"."price_history") + (select count(*) from temp.delsert_batch)
  from "main".sqlite_master where name = 'price_history' collate nocase and sql like '%conflict%');
savepoint delsert;
create temp trigger delsert_watch after insert on "main"."price_history"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."price_history" (`sku`, `name`, `price_cents`, `changed_on`, `dbt_scd_id`, `dbt_updated_at`, `dbt_valid_from`, `dbt_valid_to`) select `sku`, `name`, `price_cents`, `changed_on`, `dbt_scd_id`, `dbt_updated_at`, `dbt_valid_from`, `dbt_valid_to` from temp.delsert_batch;
update delsert_run set ok = ok + 1 where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.price_history' || ': ON CONFLICT would drop rows' as message
where seen is not null and seen <> (select count(*) from "main"."price_history")
)), 1);
drop table temp.delsert_batch;
drop table temp.delsert_fit;
drop table temp.delsert_matched;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 13;
drop table temp.delsert_run;
commit;
