-- delsert snapshot 1
-- node: "model.shop.customers"
-- target: "sqlite"
-- relation: "main.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"INTEGER","name":"TEXT"}
-- digests: ["dd2920b0","db95add5"]
-- generator: 2
-- config: {}
-- builds: {"kind":"view","schema":"main","name":"customers"}
-- queries: [{"runs":"all","at":[[3781,81]],"sum":"11490d99"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.customers' from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'customers' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- Refuse a database that has changed since the compile.
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed,
  'customers: the columns of main.raw_customers have changed; use compile --staged or probe again. Changes: '
  || group_concat(name, ', ') as message
from (
with known (col) as (values ('id'), ('name'), ('email')),
  listed as (select lower(a.col_name) as col from (select name as col_name, type as col_type, cid as col_position
    from pragma_table_info('raw_customers', 'main')) as a)
select 'added ' || col as name from listed where col not in (select col from known)
union select case when exists (select 1 from listed) then 'removed ' || col else 'it does not exist' end
  from known where col not in (select col from listed)
) as offending having count(name) > 0
)), 1);

-- Note what others have added to it. What the project made bears a comment.
savepoint delsert;
create temp view delsert_parts as
select type || ' ' || name as name, instr(sql, '/* delsert_hook */') as is_ours
from "main".sqlite_master
where tbl_name = 'customers' collate nocase
  and type in ('index', 'trigger') and name not glob 'delsert_*';
create temp table delsert_kept as select name from delsert_parts where not is_ours;

-- SQLite does not record what a view reads, so each is judged by its words.
create temp view delsert_views as
select lower(name) as name, lower(sql) || ' ' as words, is_ours,
  code glob '*[tl.,][*][,f]*' as has_star,
  -- It may depend on the number or the order of the columns that a star gives.
  code like '%)as(%' or code like '%)asselect%' or code like '%)aswith%' or code like '%materialized%'
    or code glob '*by[1-9]*' or code like '%union%' or code like '%except%'
      or code like '%intersect%' as counts_columns
from (
  select name, sql, replace(replace(replace(lower(sql), ' ', ''), char(10), ''), char(9), '') as code,
    instr(sql, '/* delsert */') as is_ours
  from "main".sqlite_master where type = 'view');

-- Note the columns that it has now.
create temp table delsert_columns as
select cid, lower(name) as name from (
  select 1 from delsert_views where not is_ours and name <> 'customers'
    and words glob '*[^a-z0-9_]' || 'customers' || '[^a-z0-9_]*'
    and (has_star and counts_columns or words like '%natural%') limit 1
) cross join pragma_table_xinfo('customers', 'main');
create temp table delsert_text as
  select replace(sql, ' /* delsert */', '') as sql from "main".sqlite_master
  where name = 'customers' collate nocase and type = 'view';

-- Replace the view.
update delsert_run set ok = ok + 1, fault = iif(kind = 'table', 'it is a table; drop it first', null);
savepoint delsert;
drop view if exists "main"."customers";
update delsert_run set ok = ok + 1 where (select type from "main".sqlite_master
  where name = 'customers' collate nocase and type in ('table', 'view')) is null;
savepoint delsert;
create view "main"."customers" /* delsert */ as
-- Everything but the e-mail address.
select id, name
from "main"."raw_customers";
update delsert_run set ok = ok + 1
where not exists (select * from "main"."customers" limit 0);

-- Stop if something that others added is gone.
update delsert_run set ok = ok + 1, fault = (
  select 'rebuilding it would lose what the project does not make: '
    || group_concat(name, ', ') || '; make it in a contract or a post-hook, or drop it'
  from delsert_kept where lower(name) not in (select lower(name) from delsert_parts));

-- Stop if the change harms a view that others made.
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name
    from pragma_table_xinfo('customers', 'main')),
  lost as (select name from delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from delsert_columns) except select name from delsert_columns),
  moved as (select name from (select * from delsert_columns except select * from new) union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from delsert_views),
  -- The views that the change reaches, directly or through other views.
  readers (name) as (
    select 'customers' where exists (select 1 from moved)
      or (select sql from delsert_text) <> (
  select replace(sql, ' /* delsert */', '') as sql from "main".sqlite_master
  where name = 'customers' collate nocase and type = 'view')
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> 'customers';
update delsert_run set ok = ok + 1, fault = (
  select 'rebuilding it would break or change the view '
    || group_concat(name, ', ') || '; change or drop that first'
  from delsert_readers where is_harmed);
-- Each of them must still be readable. SQLite's error would not name the view.
select 'checking the view ' || name from delsert_readers;
update delsert_run set ok = ok + 1
where (select count(*) from delsert_readers as reader, pragma_table_info(reader.name, 'main')) >= 0;
drop table temp.delsert_kept;
drop table temp.delsert_columns;
drop table temp.delsert_readers;
drop view temp.delsert_views;
drop view temp.delsert_parts;
drop table temp.delsert_text;

-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 8;
drop table temp.delsert_run;
commit;
