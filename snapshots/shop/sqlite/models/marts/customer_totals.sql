-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- relation: "main.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["ad178e66","372f0dda"]
-- generator: 2

-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, (select type from "main".sqlite_master where name = 'customer_totals' collate nocase and type in ('table', 'view')), '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;
savepoint delsert;
create temp table delsert_shape as
select shape.* from (select 1 as one) as one left join (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, case when sum(o.cents) is null or cast(sum(o.cents) as numeric) = sum(o.cents) and (cast(sum(o.cents) as integer) || '' = sum(o.cents) || '' or abs(cast(sum(o.cents) as real)) < 9e18) then cast(iif(cast(sum(o.cents) as integer) = sum(o.cents), sum(o.cents), round(sum(o.cents))) as integer) else json_extract('{}', 'cannot cast to bigint: ' || sum(o.cents)) end as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as shape on false limit 0;
update delsert_run set ok = ok + 1 where (select count(*) from (select * from temp.delsert_shape limit 0)) = 0;
savepoint delsert;
create temp table delsert_contract (
  `customer_id` integer,
  `first_day` date,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint
);
update delsert_run set ok = ok + 1 where (select count(*) from (select * from temp.delsert_contract limit 0)) = 0;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'customer_totals breaks its contract: ' || group_concat(name, ', ') as message
from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_shape', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_contract', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or false
  union all
  select a.col_name || ' is not selected' as name
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_contract', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position from pragma_table_info('delsert_shape', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
)), 1);
drop table temp.delsert_shape;
drop table temp.delsert_contract;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.customer_totals is a view, which a SQLite script cannot replace by the other kind; drop it first' as message where kind = 'view'
)), 1);
savepoint delsert;
create table "main"."delsert_new_4d783bb3940b" (/* delsert: 148 */
  `customer_id` integer,
  `first_day` date not null,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint,
  primary key (`customer_id`)
)
; update delsert_run set ok = ok + 1;
update delsert_run set ok = ok + 1 where (select count(*) from (select * from "main"."delsert_new_4d783bb3940b" limit 0)) = 0;
savepoint delsert;
create temp table delsert_first as
select `customer_id`, `first_day`, `last_day`, `orders`, `spent_cents` from (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, case when sum(o.cents) is null or cast(sum(o.cents) as numeric) = sum(o.cents) and (cast(sum(o.cents) as integer) || '' = sum(o.cents) || '' or abs(cast(sum(o.cents) as real)) < 9e18) then cast(iif(cast(sum(o.cents) as integer) = sum(o.cents), sum(o.cents), round(sum(o.cents))) as integer) else json_extract('{}', 'cannot cast to bigint: ' || sum(o.cents)) end as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as model;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.customer_totals' || ': the type of ' || name || ' would change the text ' || quote(value)
  || '; cast it, or change the contract' as message
from (select 'customer_id' as name, +`customer_id` as value from delsert_first
  union all select 'first_day', +`first_day` from delsert_first
  union all select 'last_day', +`last_day` from delsert_first
  union all select 'orders', +`orders` from delsert_first
  union all select 'spent_cents', +`spent_cents` from delsert_first)
where typeof(value) = 'text' and cast(value as numeric) = value and cast(value as integer) || '' <> value
  and not (instr(value, '.') and printf('%.*f', length(value) - instr(value, '.'), value) = value) limit 1
)), 1);
savepoint delsert;
create temp trigger delsert_watch after insert on "main"."delsert_new_4d783bb3940b"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert or abort into "main"."delsert_new_4d783bb3940b" select * from delsert_first;
update delsert_run set ok = ok + 1 where 'delsert_run' in (select name from temp.sqlite_sequence);
drop trigger temp.delsert_watch;
drop table temp.delsert_first;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main.customer_totals would change the rows of '
  || group_concat(name, ', ') || '; turn foreign_keys off for this run' as message
from (
select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k
  where (select * from pragma_foreign_keys)
    and k.`table` = 'customer_totals' collate nocase and k.on_delete <> 'NO ACTION'
) as offending having count(name) > 0
)), 1);
savepoint delsert;
create temp view delsert_traits as
with definition as (
    select sql from "main".sqlite_master where name = 'customer_totals' collate nocase and type = 'table'),
  columns as (
    select c.*, sql glob '*delsert_hook ' || hex(name) || ' *' as is_ours
    from definition, pragma_table_xinfo('customer_totals', 'main') as c),
  clauses as (
    select word.value as word, ltrim(after.value, ' ' || char(9, 10, 13)) as rest
    from definition, json_each('["check", "collate", "conflict"]') as word,
      json_each('[' || replace(json_quote(lower(sql)), word.value, '","') || ']') as after
    where after.key > 0)
select 'not null on ' || name as name, is_ours from columns where `notnull`
union select 'default ' || dflt_value || ' on ' || name, is_ours from columns where lower(dflt_value) <> 'null'
union select 'primary key on ' || name, 0 from columns where pk
union select 'generated column ' || name, is_ours from columns where hidden
union select 'unique (' || group_concat(c.name) || ')', 0
  from pragma_index_list('customer_totals', 'main') as i,
    pragma_index_info(i.name, 'main') as c
  where origin = 'u' group by i.name
union select 'foreign key ' || name || ' to ' || `table` || ' on delete ' || on_delete, is_ours
  from columns join pragma_foreign_key_list('customer_totals', 'main') on `from` = name
union select 'check ' || replace(substr(rest, 1, instr(rest, ')')), ' ', ''), 0 from clauses
  where word = 'check' and (rest glob '(*' or rest glob '/[*]*' or rest glob '--*')
union select word || ' ' || rule.value, 0 from clauses, json_each('["nocase", "rtrim", "replace", "ignore"]') as rule
  where word <> 'check' and ltrim(rest, '"''`[') glob rule.value || '*'
union select trim(substr(sql, length(rtrim(sql, replace(sql, ')', ''))) + 1)), 0 from definition where sql not like '%)';
create temp table delsert_kept as
  select type || ' ' || name as name from "main".sqlite_master
  where tbl_name = 'customer_totals' collate nocase and type in ('index', 'trigger') and name not glob 'delsert_*'
    and not instr(sql, '/* delsert_hook */') and lower(name) not in ('')
  union select name from temp.delsert_traits where not is_ours and not exists (
    select 1 from "main".sqlite_master where name = 'customer_totals' collate nocase
      and instr(sql, '/* delsert: ' || length(substr(sql, instr(sql, ' */') + 3)) || ' */'));
create temp view delsert_views as
select lower(name) as name, lower(sql) || ' ' as words, code glob '*[tl.,][*][,f]*' as has_star,
  code like '%)as(%' or code like '%)asselect%' or code like '%)aswith%' or code like '%materialized%'
    or code glob '*by[1-9]*' or code like '%union%' or code like '%except%'
    or code like '%intersect%' as counts_columns, is_ours
from (select name, sql, replace(replace(replace(lower(sql), ' ', ''), char(10), ''), char(9), '') as code,
  instr(sql, '/* delsert */') or lower(name) in ('') as is_ours
  from "main".sqlite_master where type = 'view');
create temp table delsert_columns as
select cid, lower(name) as name from pragma_table_xinfo('customer_totals', 'main');
savepoint delsert;
drop table if exists "main"."customer_totals";
-- Or the views on the table would stop the rename.
pragma legacy_alter_table = on;
alter table "main"."delsert_new_4d783bb3940b" rename to "customer_totals";
pragma legacy_alter_table = off;
update delsert_run set ok = ok + 1 where 'delsert_new_4d783bb3940b' not in (select name from "main".sqlite_master);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.customer_totals would lose what the project does not make: '
  || group_concat(name, ', ') || '; make it in a contract or a post-hook, or drop it' as message
from (
  select name from temp.delsert_kept where lower(name) not in (select lower(name) from (
  select type || ' ' || name as name from "main".sqlite_master
  where tbl_name = 'customer_totals' collate nocase and type in ('index', 'trigger') and name not glob 'delsert_*'
  union select name from temp.delsert_traits))
) as offending having count(name) > 0
)), 1);
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name from pragma_table_xinfo('customer_totals', 'main')),
  lost as (select name from temp.delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from temp.delsert_columns)
    except select name from temp.delsert_columns),
  moved as (select name from (select * from temp.delsert_columns except select * from new)
    union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from temp.delsert_views),
  readers (name) as (
    select lower('customer_totals') where exists (select 1 from moved)
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> lower('customer_totals');
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.customer_totals would break or change the view '
  || group_concat(name, ', ') || '; change or drop that first' as message
from (
  select name from temp.delsert_readers where is_harmed
) as offending having count(name) > 0
)), 1);
select 'checking the view ' || name from temp.delsert_readers;
update delsert_run set ok = ok + 1 where (select count(*) from temp.delsert_readers as r, pragma_table_info(r.name, 'main')) >= 0;
drop table temp.delsert_kept;
drop table temp.delsert_columns;
drop table temp.delsert_readers;
drop view temp.delsert_views;
drop view temp.delsert_traits;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 14;
drop table temp.delsert_run;
commit;
