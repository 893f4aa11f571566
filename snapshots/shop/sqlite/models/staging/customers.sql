-- delsert snapshot 1
-- node: "model.shop.customers"
-- relation: "main.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"INTEGER","name":"TEXT"}
-- digests: ["dd2920b0","898752e9"]
-- generator: 2

-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, (select type from "main".sqlite_master where name = 'customers' collate nocase and type in ('table', 'view')), '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'customers: the columns of main.raw_customers have changed since the compile; '
  || 'probe again and recompile' as message
where (select count(*) <> 3
  or count(case when lower(a.col_name) in ('id', 'name', 'email') then 1 end) <> 3
  from (select name as col_name, type as col_type, cid as col_position from pragma_table_info('raw_customers', 'main')) as a)
)), 1);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.customers is a table, which a SQLite script cannot replace by the other kind; drop it first' as message where kind = 'table'
)), 1);
savepoint delsert;
create temp table delsert_kept as
  select type || ' ' || name as name from "main".sqlite_master
  where tbl_name = 'customers' collate nocase and type in ('index', 'trigger') and name not glob 'delsert_*'
    and not instr(sql, '/* delsert_hook */') and lower(name) not in ('');
create temp view delsert_views as
select lower(name) as name, lower(sql) || ' ' as words, code glob '*[tl.,][*][,f]*' as has_star,
  code like '%)as(%' or code like '%)asselect%' or code like '%)aswith%' or code like '%materialized%'
    or code glob '*by[1-9]*' or code like '%union%' or code like '%except%'
    or code like '%intersect%' as counts_columns, is_ours
from (select name, sql, replace(replace(replace(lower(sql), ' ', ''), char(10), ''), char(9), '') as code,
  instr(sql, '/* delsert */') or lower(name) in ('') as is_ours
  from "main".sqlite_master where type = 'view');
create temp table delsert_columns as
select cid, lower(name) as name from (
  select 1 from temp.delsert_views where not is_ours and name <> lower('customers')
    and words glob '*[^a-z0-9_]' || lower('customers') || '[^a-z0-9_]*'
    and (has_star and counts_columns or words like '%natural%') limit 1) cross join pragma_table_xinfo('customers', 'main');
create temp table delsert_text as select (select replace(sql, ' /* delsert */', '') from "main".sqlite_master
  where name = 'customers' collate nocase and type = 'view') as sql;
savepoint delsert;
drop view if exists "main"."customers";
update delsert_run set ok = ok + 1 where (select type from "main".sqlite_master where name = 'customers' collate nocase and type in ('table', 'view')) is null;
savepoint delsert;
create view "main"."customers" /* delsert */ as
-- Everything but the e-mail address.
select id, name
from "main"."raw_customers";
update delsert_run set ok = ok + 1 where (select count(*) from (select * from "main"."customers" limit 0)) = 0;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.customers would lose what the project does not make: '
  || group_concat(name, ', ') || '; make it in a contract or a post-hook, or drop it' as message
from (
  select name from temp.delsert_kept where lower(name) not in (select lower(name) from (
  select type || ' ' || name as name from "main".sqlite_master
  where tbl_name = 'customers' collate nocase and type in ('index', 'trigger') and name not glob 'delsert_*'))
) as offending having count(name) > 0
)), 1);
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name from pragma_table_xinfo('customers', 'main')),
  lost as (select name from temp.delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from temp.delsert_columns)
    except select name from temp.delsert_columns),
  moved as (select name from (select * from temp.delsert_columns except select * from new)
    union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from temp.delsert_views),
  readers (name) as (
    select lower('customers') where exists (select 1 from moved)
      or (select sql from delsert_text) <> (select replace(sql, ' /* delsert */', '') from "main".sqlite_master
  where name = 'customers' collate nocase and type = 'view')
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> lower('customers');
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.customers would break or change the view '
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
drop table temp.delsert_text;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 8;
drop table temp.delsert_run;
commit;
