-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- relation: "main.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["ca817e39","84264ff6"]
-- generator: 2

-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, (select type from "main".sqlite_master where name = 'user_full' collate nocase and type in ('table', 'view')), '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.user_full is a view, which a SQLite script cannot replace by the other kind; drop it first' as message where kind = 'view'
)), 1);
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
) limit iif((select kind = 'table' from delsert_run), -1, 0);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'main.user_full does not fit its model: ' || group_concat(name, ', ')
  || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('user_full', 'main')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_batch', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or b.col_type = 'TEXT' and a.col_type <> ''
    and not (a.col_type like '%char%' or a.col_type like '%text%' or a.col_type like '%lob%'
    or a.col_type like '%date%' or a.col_type like '%time%')
) as offending having count(name) > 0
) where (select kind = 'table' from delsert_run)), 1);
savepoint delsert;
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
create temp table delsert_fit as select * from "main"."user_full" limit 0;
insert into delsert_fit select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.user_full' || ': a value would be changed by the type of its column; cast it, or use --full-refresh'
  as message
from (select shape.* from (select * from delsert_fit limit 0) as shape natural right join temp.delsert_batch except select * from delsert_fit)
)), 1);
savepoint delsert;
create index if not exists "main".delsert_key_3fc6_6ba1c5d731ae on "user_full" (`user_id`);
update delsert_run set ok = ok + 1 where 'delsert_key_3fc6_6ba1c5d731ae' in (select name from "main".sqlite_master);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
with old as (select * from "main"."user_full" as DBT_INTERNAL_DEST where `user_id` is null
    and exists (select 1 from delsert_fit where `user_id` is null)),
  new as (select * from delsert_fit where `user_id` is null),
  sorted as (select *, 0 as delsert_side, 0 from new union select *, 0, 0 from old
    union select *, 1, row_number() over () from old union select *, 2, row_number() over () from new order by 1)
select 'main.user_full' || ': a row whose key is NULL would be replaced by another; '
  || 'set meta.delsert.null_keys to match or distinct' as message
from (select delsert_side as side, sum(delsert_side = 0) over (rows unbounded preceding) as copies from sorted)
group by copies having sum(side = 1) > sum(side = 2)
) where (select kind = 'table' from delsert_run)), 1);
create temp table delsert_keys as select distinct `user_id` as delsert_key_1 from delsert_fit;
savepoint delsert;
create temp trigger delsert_watch after delete on "main"."user_full"
  when false begin insert into delsert_run (ok) values (0); end;
update delsert_run set seen = 0;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
update delsert_run set seen = seen - total_changes() - 1;
delete from "main"."user_full" as DBT_INTERNAL_DEST
  where (`user_id`) in delsert_keys and (`user_id` collate binary) in delsert_keys;
update delsert_run set ok = ok + 1, seen = seen + total_changes() - changes() where 'delsert_run' in (select name from temp.sqlite_sequence);
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
update delsert_run set seen = seen - total_changes() - 1;
delete from "main"."user_full" as DBT_INTERNAL_DEST
  where `user_id` is null and (select 1 from delsert_keys where delsert_key_1 is null);
update delsert_run set ok = ok + 1, seen = seen + total_changes() - changes() where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.user_full' || ': deleting its rows would change those of ' || name || '; use the merge strategy' as message
from (select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k
  where (select * from pragma_foreign_keys)
    and k.`table` = 'user_full' collate nocase and k.on_delete glob '[CS]*' and seen > 0)
)), 1);
drop table temp.delsert_keys;
update delsert_run set seen = (select (select count(*) from "main"."user_full") + (select count(*) from delsert_fit)
  from "main".sqlite_master where name = 'user_full' collate nocase and sql like '%conflict%');
savepoint delsert;
create temp trigger delsert_watch after insert on "main"."user_full"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert into "main"."user_full" select * from delsert_fit;
update delsert_run set ok = ok + 1 where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.user_full' || ': ON CONFLICT would drop rows' as message
where seen is not null and seen <> (select count(*) from "main"."user_full")
)), 1);
drop table temp.delsert_batch;
drop table temp.delsert_fit;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 12;
drop table temp.delsert_run;
commit;
