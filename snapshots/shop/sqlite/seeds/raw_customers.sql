-- delsert snapshot 1
-- node: "seed.shop.raw_customers"
-- relation: "main.raw_customers"
-- materialization: "seed"
-- columns: {"id":"INTEGER","name":"TEXT","email":"TEXT"}
-- generator: 2

-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen);
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, (select type from "main".sqlite_master where name = 'raw_customers' collate nocase and type in ('table', 'view')), '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 'main.raw_customers is a view, which a SQLite script cannot replace by the other kind; drop it first' as message where kind = 'view'
)), 1);
savepoint delsert;
create table "main"."delsert_new_db9e6f572e37" (/* delsert: 48 */
  `id` INTEGER,
  `name` TEXT,
  `email` TEXT
)
; update delsert_run set ok = ok + 1;
update delsert_run set ok = ok + 1 where (select count(*) from (select * from "main"."delsert_new_db9e6f572e37" limit 0)) = 0;
update delsert_run set ok = ok where false;
insert or abort into "main"."delsert_new_db9e6f572e37" values
(1, 'Customer One', 'one@example.com'),
(2, 'Customer Two', null),
(3, 'Customer Three', 'three@example.com');
update delsert_run set ok = -1 where changes() = 0;
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'dropping main.raw_customers would change the rows of '
  || group_concat(name, ', ') || '; turn foreign_keys off for this run' as message
from (
select m.name from "main".sqlite_master as m, pragma_foreign_key_list(m.name, 'main') as k
  where (select * from pragma_foreign_keys)
    and k.`table` = 'raw_customers' collate nocase and k.on_delete <> 'NO ACTION'
) as offending having count(name) > 0
)), 1);
savepoint delsert;
create temp view delsert_traits as
with definition as (
    select sql from "main".sqlite_master where name = 'raw_customers' collate nocase and type = 'table'),
  columns as (
    select c.*, sql glob '*delsert_hook ' || hex(name) || ' *' as is_ours
    from definition, pragma_table_xinfo('raw_customers', 'main') as c),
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
  from pragma_index_list('raw_customers', 'main') as i,
    pragma_index_info(i.name, 'main') as c
  where origin = 'u' group by i.name
union select 'foreign key ' || name || ' to ' || `table` || ' on delete ' || on_delete, is_ours
  from columns join pragma_foreign_key_list('raw_customers', 'main') on `from` = name
union select 'check ' || replace(substr(rest, 1, instr(rest, ')')), ' ', ''), 0 from clauses
  where word = 'check' and (rest glob '(*' or rest glob '/[*]*' or rest glob '--*')
union select word || ' ' || rule.value, 0 from clauses, json_each('["nocase", "rtrim", "replace", "ignore"]') as rule
  where word <> 'check' and ltrim(rest, '"''`[') glob rule.value || '*'
union select trim(substr(sql, length(rtrim(sql, replace(sql, ')', ''))) + 1)), 0 from definition where sql not like '%)';
create temp table delsert_kept as
  select type || ' ' || name as name from "main".sqlite_master
  where tbl_name = 'raw_customers' collate nocase and type in ('index', 'trigger') and name not glob 'delsert_*'
    and not instr(sql, '/* delsert_hook */') and lower(name) not in ('')
  union select name from temp.delsert_traits where not is_ours and not exists (
    select 1 from "main".sqlite_master where name = 'raw_customers' collate nocase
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
select cid, lower(name) as name from pragma_table_xinfo('raw_customers', 'main');
savepoint delsert;
drop table if exists "main"."raw_customers";
-- Or the views on the table would stop the rename.
pragma legacy_alter_table = on;
alter table "main"."delsert_new_db9e6f572e37" rename to "raw_customers";
pragma legacy_alter_table = off;
update delsert_run set ok = ok + 1 where 'delsert_new_db9e6f572e37' not in (select name from "main".sqlite_master);
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.raw_customers would lose what the project does not make: '
  || group_concat(name, ', ') || '; make it in a contract or a post-hook, or drop it' as message
from (
  select name from temp.delsert_kept where lower(name) not in (select lower(name) from (
  select type || ' ' || name as name from "main".sqlite_master
  where tbl_name = 'raw_customers' collate nocase and type in ('index', 'trigger') and name not glob 'delsert_*'
  union select name from temp.delsert_traits))
) as offending having count(name) > 0
)), 1);
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name from pragma_table_xinfo('raw_customers', 'main')),
  lost as (select name from temp.delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from temp.delsert_columns)
    except select name from temp.delsert_columns),
  moved as (select name from (select * from temp.delsert_columns except select * from new)
    union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from temp.delsert_views),
  readers (name) as (
    select lower('raw_customers') where exists (select 1 from moved)
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> lower('raw_customers');
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'rebuilding main.raw_customers would break or change the view '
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
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 9;
drop table temp.delsert_run;
commit;
