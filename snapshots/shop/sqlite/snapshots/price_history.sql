-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- target: "sqlite"
-- relation: "main.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"TEXT","name":"TEXT","price_cents":"INT","changed_on":"TEXT","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["814ca8a7","5bf67a0d"]
-- generator: 2
-- config: {"strategy":"timestamp","unique_key":"sku","updated_at":"changed_on"}
-- builds: {"kind":"table","schema":"main","name":"price_history"}
-- history: {"compares":"updated_at","updated_at":"changed_on","hard_deletes":"ignore","added_columns":["dbt_scd_id","dbt_updated_at","dbt_valid_from","dbt_valid_to"],"macros":"40115e2a"}
-- queries: [{"runs":"all","at":[[1262,31]],"sum":"9b1cb137"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.price_history'
  from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'price_history' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- Select the batch, and make the table if it is missing.
update delsert_run set ok = ok + 1, fault = iif(kind = 'view', 'it is a view; drop it first', null);
savepoint delsert;
create temp table delsert_batch as
select source.*,
  quote(`sku`) || '|' || quote(changed_on) as `dbt_scd_id`,
  changed_on as `dbt_updated_at`,
  changed_on as `dbt_valid_from`,
  case when false then changed_on end /* a NULL of its type */ as `dbt_valid_to`
from (
select * from "main"."products"
) as source;
create table if not exists "main"."price_history" as select * from delsert_batch limit 0;

-- Refuse a source that has a key twice.
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'price_history: the source has several rows for one unique_key, '
  || 'so their history cannot be told apart' as message
where exists (select 1 from temp.delsert_batch
  group by `sku` collate binary having count(*) > 1)
  or exists (select 1 from temp.delsert_batch
  group by `dbt_scd_id` having count(*) > 1)
)), 1);

-- Pair each current version with its row of the batch.
savepoint delsert;
create temp table delsert_matched as
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from "main"."price_history" as stored_rows
  where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from temp.delsert_batch as source_rows) as s
  on t.delsert_key_0 = +s.delsert_key_0
    and t.delsert_key_0 = +s.delsert_key_0 collate binary
union all
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from "main"."price_history" as stored_rows
  where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from temp.delsert_batch as source_rows) as s
  on t.delsert_key_0 is +s.delsert_key_0
    and t.delsert_key_0 is +s.delsert_key_0 collate binary
where s.delsert_key_0 is null;
update delsert_run set ok = ok + 1
where not exists (select * from temp.delsert_matched limit 0);

-- Stop unless the batch fits the table.
update delsert_run set ok = ok + 1, fault = (
  select 'it does not fit its model: ' || group_concat(change, ', ')
    || ' (on_schema_change is append_new_columns); alter the table, or use --full-refresh'
  from (select a.name || iif(b.name is null, ' is no longer selected', ' has another type') as change
    from pragma_table_info('price_history', 'main') as a
    left join pragma_table_info('delsert_batch') as b on a.name = b.name collate nocase
    where b.type = 'TEXT' and a.type <> '' and not exists (select 1
      from json_each('["char", "text", "lob", "date", "time"]') where instr(lower(a.type), value))
    union all select name || ' is new' from pragma_table_info('delsert_batch')
    where lower(name) not in (
      select lower(name) from pragma_table_info('price_history', 'main'))));
savepoint delsert;
create temp table delsert_fit as select * from "main"."price_history" limit 0;
insert into delsert_fit select shape.* from (select * from "main"."price_history" limit 0) as shape
    natural right join delsert_batch;
update delsert_run set ok = ok + 1, fault = iif(kind is null, null, (
  select 'a value would be changed by its column''s type; cast it, or use --full-refresh'
  from (select shape.* from (select * from delsert_fit limit 0) as shape
    natural right join delsert_batch except select * from delsert_fit)));

-- Close the versions that have ended, and keep only the new ones in the batch.
savepoint delsert;
create temp trigger delsert_watch after update on "main"."price_history"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
update "main"."price_history" as t
set `dbt_valid_to` = m.ends
from (select * from temp.delsert_matched) as m
where m.changed = 1 and t.`dbt_scd_id` = m.stored_id and t.`dbt_valid_to` is null;
update delsert_run set ok = ok + 1 from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;
savepoint delsert;
create temp trigger delsert_watch after delete on temp.delsert_batch
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
delete from temp.delsert_batch
where `dbt_scd_id` in (select * from
  (select source_id from temp.delsert_matched where changed = 0) as same);
update delsert_run set ok = ok + 1 from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Insert the new rows.
update delsert_run set ok = ok + 1, fault = (
  select 'the script cannot fill ' || group_concat(name, ', ')
    || ', which the compile did not expect; list the model''s columns, or describe its inputs with --catalog'
  from pragma_table_info('price_history', 'main')
  where lower(name) not in ('sku', 'name', 'price_cents', 'changed_on', 'dbt_scd_id', 'dbt_updated_at',
    'dbt_valid_from', 'dbt_valid_to')
    and lower(name) in (select lower(name) from pragma_table_info('delsert_batch')));
update delsert_run set seen = (
  select (select count(*) from "main"."price_history") + (select count(*) from temp.delsert_batch)
  from "main".sqlite_master where name = 'price_history' collate nocase and instr(lower(sql), 'conflict'));
create temp trigger delsert_watch after insert on "main"."price_history"
  when false begin insert into delsert_run (ok) values (0); end;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."price_history"
  (`sku`, `name`, `price_cents`, `changed_on`, `dbt_scd_id`, `dbt_updated_at`,
    `dbt_valid_from`, `dbt_valid_to`)
select `sku`, `name`, `price_cents`, `changed_on`, `dbt_scd_id`, `dbt_updated_at`,
    `dbt_valid_from`, `dbt_valid_to`
from temp.delsert_batch;
update delsert_run set ok = ok + 1, fault = (select 'ON CONFLICT would drop rows'
  where seen is not null and seen <> (select count(*) from "main"."price_history"))
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;
drop table temp.delsert_batch;
drop table temp.delsert_fit;
drop table temp.delsert_matched;

-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 10;
drop table temp.delsert_run;
commit;
