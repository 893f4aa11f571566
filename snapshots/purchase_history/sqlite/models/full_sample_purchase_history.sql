-- delsert snapshot 1
-- node: "model.purchase_history.full_sample_purchase_history"
-- target: "sqlite"
-- relation: "main.full_sample_purchase_history"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["created_at"]
-- parents: ["source.purchase_history.demo_source.daily_sample_purchase_history"]
-- columns: {"purchase_id":null,"item_name":null,"number":null,"created_at":null}
-- digests: ["bc867caf","e6cd9abc"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":["created_at"]}
-- builds: {"kind":"table","schema":"main","name":"full_sample_purchase_history"}
-- queries: [{"runs":"all","at":[[1059,523]],"sum":"01639e81"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.full_sample_purchase_history'
  from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'full_sample_purchase_history' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- Select the batch, and make the table if it is missing.
update delsert_run set ok = ok + 1, fault = iif(kind = 'view', 'it is a view; drop it first', null);
savepoint delsert;
create temp table delsert_batch as
WITH batch AS (
  SELECT purchase_id, item_name, number, case
  when created_at is null
    or date(substr(created_at, 1, 10), '+0 days') = substr(created_at, 1, 10)
      and time(created_at) is not null
      and (ltrim(substr(created_at, 20), '.0123456789') in ('', 'Z', '+00:00')
      and substr(created_at, 17, 1) in ('', ':'))
  then date(substr(created_at, 1, 10))
  else json_extract('{}', 'cannot cast to date: ' || created_at) end AS created_at
  FROM "main"."daily_sample_purchase_history"
)
SELECT * FROM batch;
create table if not exists "main"."full_sample_purchase_history" as select * from delsert_batch limit 0;

-- Stop unless the batch fits the table.
update delsert_run set ok = ok + 1, fault = (
  select 'it does not fit its model: ' || group_concat(change, ', ')
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh'
  from (select a.name || iif(b.name is null, ' is no longer selected', ' has another type') as change
    from pragma_table_info('full_sample_purchase_history', 'main') as a
    left join pragma_table_info('delsert_batch') as b on a.name = b.name collate nocase
    where b.name is null or b.type = 'TEXT' and a.type <> '' and not exists (select 1
      from json_each('["char", "text", "lob", "date", "time"]') where instr(lower(a.type), value))));
savepoint delsert;
create temp table delsert_fit as select * from "main"."full_sample_purchase_history" limit 0;
insert into delsert_fit select shape.* from (select * from "main"."full_sample_purchase_history" limit 0) as shape
    natural right join delsert_batch;
update delsert_run set ok = ok + 1, fault = iif(kind is null, null, (
  select 'a value would be changed by its column''s type; cast it, or use --full-refresh'
  from (select shape.* from (select * from delsert_fit limit 0) as shape
    natural right join delsert_batch except select * from delsert_fit)));

-- Stop if the keys would lose rows.
update delsert_run set ok = ok + 1, fault = (
  with new as (select * from delsert_fit where `created_at` is null),
    old as (select * from "main"."full_sample_purchase_history"
      where `created_at` is null and exists (select 1 from new)),
    sorted as (select *, 0 as delsert_side, 0 from new union select *, 0, 0 from old
      union select *, 1, row_number() over () from old union select *, 2, row_number() over () from new order by 1)
  select 'a row whose key is NULL would be lost; set meta.delsert.null_keys to match or distinct'
  from (select delsert_side as side, sum(delsert_side = 0) over (rows unbounded preceding) as copies from sorted)
  group by copies having sum(side = 1) > sum(side = 2));

-- Delete the batch's keys. The trigger marks sqlite_sequence on success.
create temp trigger delsert_watch after delete on "main"."full_sample_purchase_history"
  when false begin insert into delsert_run (ok) values (0); end;
update delsert_run set seen = total_changes() + 2;
delete from temp.sqlite_sequence where name = 'delsert_run';
with delsert_keys as (select `created_at` from delsert_fit)
delete from "main"."full_sample_purchase_history"
where (`created_at` in delsert_keys or `created_at` is (select * from delsert_keys order by 1))
  and coalesce(`created_at` collate binary in delsert_keys, `created_at` is null);
update delsert_run set ok = ok + 1, fault = (
  select 'deleting its rows would change those of ' || name || '; use the merge strategy'
  from "main".sqlite_master, pragma_foreign_key_list(name, 'main'), pragma_foreign_keys
  where foreign_keys and `table` = 'full_sample_purchase_history' collate nocase
    and on_delete glob '[CS]*' and total_changes() > seen + changes())
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Insert the new rows.
update delsert_run set seen = (
  select (select count(*) from "main"."full_sample_purchase_history") + (select count(*) from delsert_fit)
  from "main".sqlite_master where name = 'full_sample_purchase_history' collate nocase
    and instr(lower(sql), 'conflict'));
create temp trigger delsert_watch after insert on "main"."full_sample_purchase_history"
  when false begin insert into delsert_run (ok) values (0); end;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."full_sample_purchase_history" select * from delsert_fit;
update delsert_run set ok = ok + 1, fault = (select 'ON CONFLICT would drop rows'
  where seen is not null and seen <> (select count(*) from "main"."full_sample_purchase_history"))
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Index the key.
savepoint delsert;
create index if not exists "main".delsert_key_1efa_0650ad9198bb on "full_sample_purchase_history" (`created_at`);
update delsert_run set ok = ok + 1 from pragma_index_info('delsert_key_1efa_0650ad9198bb', 'main');
drop table temp.delsert_batch;
drop table temp.delsert_fit;

-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 8;
drop table temp.delsert_run;
commit;
