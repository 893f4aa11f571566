-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "main.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"INTEGER","order_id":null,"first_seen":null}
-- digests: ["684d9d19","d622ff41"]
-- generator: 2

-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, (select type from "main".sqlite_master where name = 'latest_order' collate nocase and type in ('table', 'view')), '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.latest_order is a view, which a SQLite script cannot replace by the other kind; drop it first' as message where kind = 'view'
)), 1);
savepoint delsert;
create table if not exists "main"."latest_order" as
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id
; update delsert_run set ok = ok + 1;
savepoint delsert;
create temp table delsert_batch as
select * from (
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id
) limit iif((select kind = 'table' from delsert_run), -1, 0);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.latest_order does not fit its model: ' || group_concat(name, ', ')
  || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('latest_order', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or b.col_type = 'TEXT' and a.col_type <> ''
    and not (a.col_type like '%char%' or a.col_type like '%text%' or a.col_type like '%lob%'
    or a.col_type like '%date%' or a.col_type like '%time%')
) as offending having count(name) > 0
) where (select kind = 'table' from delsert_run)), 1);
savepoint delsert;
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
create temp table delsert_fit as select * from "main"."latest_order" limit 0;
insert into delsert_fit select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.latest_order' || ': a value would be changed by the type of its column; cast it, or use --full-refresh'
  as message
from (select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch except select * from delsert_fit)
)), 1);
savepoint delsert;
create index if not exists "main".delsert_key_00c9_814d05dc98a9 on "latest_order" (`customer_id`);
update delsert_run set ok = ok + 1 where 'delsert_key_00c9_814d05dc98a9' in (select name from "main".sqlite_master);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed,
  'main.latest_order: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct' as message
where case when exists (select 1 from temp.delsert_batch
  where `customer_id` is null) then exists (select 1 from (
    select `customer_id` as key_1, 1 as is_old
    from "main"."latest_order" as DBT_INTERNAL_DEST where (`customer_id` is null)
    union all select `customer_id` as key_1, 0
    from temp.delsert_batch where `customer_id` is null
  ) as null_keys group by key_1 collate binary
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) where (select kind = 'table' from delsert_run)), 1);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed,
  'main.latest_order: the batch has several rows for one stored key, so a merge cannot choose; '
  || 'use delete+insert' as message
where exists (select 1 from temp.delsert_batch as DBT_INTERNAL_SOURCE
  group by DBT_INTERNAL_SOURCE.`customer_id` collate binary having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by DBT_INTERNAL_SOURCE.`customer_id` collate binary) as delsert_copies
    from temp.delsert_batch as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join "main"."latest_order" as DBT_INTERNAL_DEST
    on DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary
  where delsert_copies > 1)
) where (select kind = 'table' from delsert_run)), 1);
create temp table delsert_new as select DBT_INTERNAL_SOURCE.* from temp.delsert_batch as DBT_INTERNAL_SOURCE
  where not exists (select 1 from "main"."latest_order" as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary);
update delsert_run set seen = (select (select count(*) from "main"."latest_order") + (select count(*) from temp.delsert_batch as DBT_INTERNAL_SOURCE join "main"."latest_order" as DBT_INTERNAL_DEST on DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary)
  from "main".sqlite_master where name = 'latest_order' collate nocase and sql like '%conflict%');
savepoint delsert;
create temp trigger delsert_watch after update on "main"."latest_order"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
update "main"."latest_order" as DBT_INTERNAL_DEST
set `customer_id` = DBT_INTERNAL_SOURCE.`customer_id`,
    `order_id` = DBT_INTERNAL_SOURCE.`order_id`
from temp.delsert_batch as DBT_INTERNAL_SOURCE
where DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary;
update delsert_run set ok = ok + 1, seen = seen - changes() where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.latest_order' || ': ON CONFLICT would drop rows' as message
where seen is not null and seen <> (select count(*) from "main"."latest_order")
)), 1);
update delsert_run set seen = (select (select count(*) from "main"."latest_order") + (select count(*) from temp.delsert_new)
  from "main".sqlite_master where name = 'latest_order' collate nocase and sql like '%conflict%');
savepoint delsert;
create temp trigger delsert_watch after insert on "main"."latest_order"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."latest_order" select shape.* from (select * from "main"."latest_order" limit 0) as shape natural right join temp.delsert_new;
update delsert_run set ok = ok + 1 where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.latest_order' || ': ON CONFLICT would drop rows' as message
where seen is not null and seen <> (select count(*) from "main"."latest_order")
)), 1);
drop table temp.delsert_new;
drop table temp.delsert_batch;
drop table temp.delsert_fit;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 12;
drop table temp.delsert_run;
commit;
