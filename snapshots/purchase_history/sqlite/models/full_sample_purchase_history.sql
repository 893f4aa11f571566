-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- relation: "main.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":"DATE"}
-- digests: ["bc867caf","1cce121b"]
-- generator: 2

-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, (select type from "main".sqlite_master where name = 'full_sample_purchase_history' collate nocase and type in ('table', 'view')), '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.full_sample_purchase_history is a view, which a SQLite script cannot replace by the other kind; drop it first' as message where kind = 'view'
)), 1);
savepoint delsert;
create table if not exists "main"."full_sample_purchase_history" as
WITH batch AS (
  SELECT purchase_id, item_name, number, case when created_at is null or date(substr(created_at, 1, 10), '+0 days') = substr(created_at, 1, 10) and time(created_at) is not null and (ltrim(substr(created_at, 20), '.0123456789') in ('', 'Z', '+00:00') and substr(created_at, 17, 1) in ('', ':')) then date(substr(created_at, 1, 10)) else json_extract('{}', 'cannot cast to date: ' || created_at) end AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch
; update delsert_run set ok = ok + 1;
savepoint delsert;
create temp table delsert_batch as
select * from (
WITH batch AS (
  SELECT purchase_id, item_name, number, case when created_at is null or date(substr(created_at, 1, 10), '+0 days') = substr(created_at, 1, 10) and time(created_at) is not null and (ltrim(substr(created_at, 20), '.0123456789') in ('', 'Z', '+00:00') and substr(created_at, 17, 1) in ('', ':')) then date(substr(created_at, 1, 10)) else json_extract('{}', 'cannot cast to date: ' || created_at) end AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch
) limit iif((select kind = 'table' from delsert_run), -1, 0);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.full_sample_purchase_history does not fit its model: '
  || group_concat(name, ', ')
  || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('full_sample_purchase_history', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or b.col_type = 'TEXT' and a.col_type <> ''
    and not (a.col_type like '%char%' or a.col_type like '%text%' or a.col_type like '%lob%'
    or a.col_type like '%date%' or a.col_type like '%time%')
) as offending having count(name) > 0
) where (select kind = 'table' from delsert_run)), 1);
savepoint delsert;
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
create temp table delsert_fit as select * from "main"."full_sample_purchase_history" limit 0;
insert into delsert_fit select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.full_sample_purchase_history' || ': a value would be changed by the type of its column; cast it, or use --full-refresh'
  as message
from (select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch except select * from delsert_fit)
)), 1);
savepoint delsert;
create index if not exists "main".delsert_key_1efa_0650ad9198bb on "full_sample_purchase_history" (`created_at`);
update delsert_run set ok = ok + 1 where 'delsert_key_1efa_0650ad9198bb' in (select name from "main".sqlite_master);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
with old as (select * from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST where `created_at` is null
    and exists (select 1 from delsert_fit where `created_at` is null)),
  new as (select * from delsert_fit where `created_at` is null),
  sorted as (select *, 0 as delsert_side, 0 from new union select *, 0, 0 from old
    union select *, 1, row_number() over () from old union select *, 2, row_number() over () from new order by 1)
select 'main.full_sample_purchase_history' || ': a row whose key is NULL would be replaced by another; '
  || 'set meta.delsert.null_keys to match or distinct' as message
from (select delsert_side as side, sum(delsert_side = 0) over (rows unbounded preceding) as copies from sorted)
group by copies having sum(side = 1) > sum(side = 2)
) where (select kind = 'table' from delsert_run)), 1);
create temp table delsert_keys as select distinct `created_at` as delsert_key_1 from delsert_fit;
savepoint delsert;
create temp trigger delsert_watch after delete on "main"."full_sample_purchase_history"
  when false begin insert into delsert_run (ok) values (0); end;
update delsert_run set seen = 0;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
update delsert_run set seen = seen - total_changes() - 1;
delete from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST
  where (`created_at`) in delsert_keys and (`created_at` collate binary) in delsert_keys;
update delsert_run set ok = ok + 1, seen = seen + total_changes() - changes() where 'delsert_run' in (select name from temp.sqlite_sequence);
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
update delsert_run set seen = seen - total_changes() - 1;
delete from "main"."full_sample_purchase_history" as DBT_INTERNAL_DEST
  where `created_at` is null and (select 1 from delsert_keys where delsert_key_1 is null);
update delsert_run set ok = ok + 1, seen = seen + total_changes() - changes() where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.full_sample_purchase_history' || ': deleting its rows would change those of ' || name || '; use the merge strategy' as message
from (select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k
  where (select * from pragma_foreign_keys)
    and k.`table` = 'full_sample_purchase_history' collate nocase and k.on_delete glob '[CS]*' and seen > 0)
)), 1);
drop table temp.delsert_keys;
update delsert_run set seen = (select (select count(*) from "main"."full_sample_purchase_history") + (select count(*) from delsert_fit)
  from "main".sqlite_master where name = 'full_sample_purchase_history' collate nocase and sql like '%conflict%');
savepoint delsert;
create temp trigger delsert_watch after insert on "main"."full_sample_purchase_history"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."full_sample_purchase_history" select * from delsert_fit;
update delsert_run set ok = ok + 1 where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.full_sample_purchase_history' || ': ON CONFLICT would drop rows' as message
where seen is not null and seen <> (select count(*) from "main"."full_sample_purchase_history")
)), 1);
drop table temp.delsert_batch;
drop table temp.delsert_fit;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 12;
drop table temp.delsert_run;
commit;
