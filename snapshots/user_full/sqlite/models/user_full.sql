-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- target: "sqlite"
-- relation: "main.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["ca817e39","5311b6ed"]
-- generator: 2
-- config: {"incremental_strategy":"delete+insert","unique_key":"user_id"}
-- builds: {"kind":"table","schema":"main","name":"user_full"}
-- queries: [{"runs":"first","at":[[1011,365]],"sum":"d8ac2a83"},{"runs":"later","at":[[1537,695]],"sum":"4aa7af6a"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.user_full' from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'user_full' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- Make the table if it is missing.
update delsert_run set ok = ok + 1, fault = iif(kind = 'view', 'it is a view; drop it first', null);
savepoint delsert;
create table if not exists "main"."user_full" as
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
; update delsert_run set ok = ok + 1;

-- Stage the batch, which is empty on a first run.
savepoint delsert;
create temp table delsert_batch as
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
) limit iif((select kind is 'table' from delsert_run), -1, 0);

-- Stop unless the batch fits the table.
update delsert_run set ok = ok + 1, fault = (
  select 'it does not fit its model: ' || group_concat(change, ', ')
    || ' (on_schema_change is ignore); alter the table, or use --full-refresh'
  from (select a.name || iif(b.name is null, ' is no longer selected', ' has another type') as change
    from pragma_table_info('user_full', 'main') as a
    left join pragma_table_info('delsert_batch') as b on a.name = b.name collate nocase
    where b.name is null or b.type = 'TEXT' and a.type <> '' and not exists (select 1
      from json_each('["char", "text", "lob", "date", "time"]') where instr(lower(a.type), value)))
  where (select kind is 'table' from delsert_run));
savepoint delsert;
create temp table delsert_fit as select * from "main"."user_full" limit 0;
insert into delsert_fit select shape.* from (select * from "main"."user_full" limit 0) as shape
    natural right join delsert_batch;
update delsert_run set ok = ok + 1, fault = (
  select 'a value would be changed by its column''s type; cast it, or use --full-refresh'
  from (select shape.* from (select * from delsert_fit limit 0) as shape
    natural right join delsert_batch except select * from delsert_fit));

-- Stop if the keys would lose rows.
update delsert_run set ok = ok + 1, fault = (
  with new as (select * from delsert_fit where `user_id` is null),
    old as (select * from "main"."user_full"
      where `user_id` is null and exists (select 1 from new)),
    sorted as (select *, 0 as delsert_side, 0 from new union select *, 0, 0 from old
      union select *, 1, row_number() over () from old union select *, 2, row_number() over () from new order by 1)
  select 'a row whose key is NULL would be lost; set meta.delsert.null_keys to match or distinct'
  from (select delsert_side as side, sum(delsert_side = 0) over (rows unbounded preceding) as copies from sorted)
  group by copies having sum(side = 1) > sum(side = 2));

-- Delete the batch's keys. The trigger marks sqlite_sequence on success.
create temp trigger delsert_watch after delete on "main"."user_full"
  when false begin insert into delsert_run (ok) values (0); end;
update delsert_run set seen = total_changes() + 2;
delete from temp.sqlite_sequence where name = 'delsert_run';
with delsert_keys as (select `user_id` from delsert_fit)
delete from "main"."user_full"
where (`user_id` in delsert_keys or `user_id` is (select * from delsert_keys order by 1))
  and coalesce(`user_id` collate binary in delsert_keys, `user_id` is null);
update delsert_run set ok = ok + 1, fault = (
  select 'deleting its rows would change those of ' || name || '; use the merge strategy'
  from "main".sqlite_master, pragma_foreign_key_list(name, 'main'), pragma_foreign_keys
  where foreign_keys and `table` = 'user_full' collate nocase
    and on_delete glob '[CS]*' and total_changes() > seen + changes())
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Insert the new rows.
update delsert_run set seen = (
  select (select count(*) from "main"."user_full") + (select count(*) from delsert_fit)
  from "main".sqlite_master where name = 'user_full' collate nocase and instr(lower(sql), 'conflict'));
create temp trigger delsert_watch after insert on "main"."user_full"
  when false begin insert into delsert_run (ok) values (0); end;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."user_full" select * from delsert_fit;
update delsert_run set ok = ok + 1, fault = (select 'ON CONFLICT would drop rows'
  where seen is not null and seen <> (select count(*) from "main"."user_full"))
from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;

-- Index the key.
savepoint delsert;
create index if not exists "main".delsert_key_3fc6_6ba1c5d731ae on "user_full" (`user_id`);
update delsert_run set ok = ok + 1 from pragma_index_info('delsert_key_3fc6_6ba1c5d731ae', 'main');
drop table temp.delsert_batch;
drop table temp.delsert_fit;

-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 9;
drop table temp.delsert_run;
commit;
