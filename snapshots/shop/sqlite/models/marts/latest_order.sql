-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- target: "sqlite"
-- relation: "main.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"INT","order_id":null,"first_seen":null}
-- digests: ["684d9d19","ece9150f"]
-- generator: 2
-- config: {"incremental_strategy":"merge","merge_exclude_columns":["first_seen"],"unique_key":"customer_id"}
-- builds: {"kind":"table","schema":"main","name":"latest_order"}
-- queries: [{"runs":"all","at":[[1027,111]],"sum":"e1464927"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.latest_order'
  from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'latest_order' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- Select the batch, and make the table if it is missing.
update delsert_run set ok = ok + 1, fault = iif(kind = 'view', 'it is a view; drop it first', null);
savepoint delsert;
create temp table delsert_batch as
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "main"."orders"
group by customer_id;
create table if not exists "main"."latest_order" as select * from delsert_batch limit 0;

-- Stop unless the batch fits the table.
update delsert_run set ok = ok + 1, fault = (
  select 'it does not fit its model: ' || group_concat(change, ', ')
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh'
  from (select a.name || iif(b.name is null, ' is no longer selected', ' has another type') as change
    from pragma_table_info('latest_order', 'main') as a
    left join pragma_table_info('delsert_batch') as b on a.name = b.name collate nocase
    where b.name is null or b.type = 'TEXT' and a.type <> '' and not exists (select 1
      from json_each('["char", "text", "lob", "date", "time"]') where instr(lower(a.type), value))));
savepoint delsert;
create temp table delsert_fit as select * from "main"."latest_order" limit 0;
insert into delsert_fit select shape.* from (select * from "main"."latest_order" limit 0) as shape
    natural right join delsert_batch;
update delsert_run set ok = ok + 1, fault = iif(kind is null, null, (
  select 'a value would be changed by its column''s type; cast it, or use --full-refresh'
  from (select shape.* from (select * from delsert_fit limit 0) as shape
    natural right join delsert_batch except select * from delsert_fit)));

-- Index the key.
savepoint delsert;
create index if not exists "main".delsert_key_00c9_814d05dc98a9 on "latest_order" (`customer_id`);
update delsert_run set ok = ok + 1 from pragma_index_info('delsert_key_00c9_814d05dc98a9', 'main');

-- Stop if the keys would lose rows.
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
)), 1);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.latest_order: the batch has several rows for one stored key, '
  || 'so a merge cannot choose; ' || 'use delete+insert' as message
where exists (select 1 from temp.delsert_batch
  group by `customer_id` collate binary having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by `customer_id` collate binary) as delsert_copies
    from temp.delsert_batch) as DBT_INTERNAL_SOURCE
  join "main"."latest_order" as DBT_INTERNAL_DEST
    on DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id`
    and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary
  where delsert_copies > 1)
)), 1);

-- Set the new rows aside, and update the stored ones.
create temp table delsert_new as
select DBT_INTERNAL_SOURCE.* from temp.delsert_batch as DBT_INTERNAL_SOURCE
where not exists (select 1 from "main"."latest_order" as DBT_INTERNAL_DEST
  where DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id`
    and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary);
update delsert_run set seen = (
  select (select count(*) from "main"."latest_order") + (
  select count(*) from temp.delsert_batch as DBT_INTERNAL_SOURCE
  join "main"."latest_order" as DBT_INTERNAL_DEST
  on DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id`
    and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary)
  from "main".sqlite_master where name = 'latest_order' collate nocase and instr(lower(sql), 'conflict'));
create temp trigger delsert_watch after update on "main"."latest_order"
  when false begin insert into delsert_run (ok) values (0); end;
delete from temp.sqlite_sequence where name = 'delsert_run';
update "main"."latest_order" as DBT_INTERNAL_DEST
set `customer_id` = DBT_INTERNAL_SOURCE.`customer_id`,
    `order_id` = DBT_INTERNAL_SOURCE.`order_id`
from temp.delsert_batch as DBT_INTERNAL_SOURCE
where DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id`
    and DBT_INTERNAL_DEST.`customer_id` is +DBT_INTERNAL_SOURCE.`customer_id` collate binary;
update delsert_run set ok = ok + 1, fault = (select 'ON CONFLICT would drop rows'
  where seen is not null and seen <> (select count(*) from "main"."latest_order") + changes())
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Insert the new rows.
update delsert_run set seen = (
  select (select count(*) from "main"."latest_order") + (select count(*) from temp.delsert_new)
  from "main".sqlite_master where name = 'latest_order' collate nocase and instr(lower(sql), 'conflict'));
create temp trigger delsert_watch after insert on "main"."latest_order"
  when false begin insert into delsert_run (ok) values (0); end;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."latest_order"
select shape.* from (select * from "main"."latest_order" limit 0) as shape
    natural right join temp.delsert_new;
update delsert_run set ok = ok + 1, fault = (select 'ON CONFLICT would drop rows'
  where seen is not null and seen <> (select count(*) from "main"."latest_order"))
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;
drop table temp.delsert_new;
drop table temp.delsert_batch;
drop table temp.delsert_fit;

-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 9;
drop table temp.delsert_run;
commit;
