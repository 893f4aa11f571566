-- delsert snapshot 1
-- node: "seed.shop.raw_order_lines"
-- target: "sqlite"
-- relation: "main.raw_order_lines"
-- materialization: "seed"
-- columns: {"order_id":"INTEGER","sku":"TEXT","quantity":"INTEGER"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"main","name":"raw_order_lines"}
-- seed: {"rows":4,"values":{"order_id":"3fe2604a","quantity":"f8297547","sku":"02c25f14"}}
-- texts: [{"of":"rows","at":[[1395,58]],"sum":"00d87857"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.raw_order_lines'
  from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'raw_order_lines' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- Build the table under a work name.
update delsert_run set ok = ok + 1, fault = iif(kind = 'view', 'it is a view; drop it first', null);
savepoint delsert;
create table "main"."delsert_new_68666f5959f8" (/* delsert: 59 */
  `order_id` INTEGER,
  `sku` TEXT,
  `quantity` INTEGER
);
update delsert_run set ok = ok + 1
where not exists (select * from "main"."delsert_new_68666f5959f8" limit 0);

-- Insert the seed's rows. An insert that changes none spoils the count.
update delsert_run set ok = ok where false;
insert or abort into "main"."delsert_new_68666f5959f8" values
(1, 'tea', 1),
(1, 'pot', 1),
(2, 'tea', 1),
(3, 'cup', 1);
update delsert_run set ok = -1 where changes() = 0;

-- Note what others have added to it. What the project made bears a comment.
savepoint delsert;
create temp view delsert_parts as
with definition as (
  select sql from "main".sqlite_master
  where name = 'raw_order_lines' collate nocase and type = 'table'
), columns as (
  select *, sql glob '*delsert_hook ' || hex(name) || ' *' as is_ours
  from definition, pragma_table_xinfo('raw_order_lines', 'main')
), clauses as (
  -- No pragma lists these clauses, so the definition is cut at their words.
  select word.value as word, ltrim(after.value, ' ' || char(9, 10, 13)) as rest
  from definition, json_each('["check", "collate", "conflict"]') as word,
    json_each('[' || replace(json_quote(lower(sql)), word.value, '","') || ']') as after
  where after.key > 0
), traits (name, is_ours) as (
  select 'not null on ' || name, is_ours from columns where `notnull`
  union select 'default ' || dflt_value || ' on ' || name, is_ours from columns where lower(dflt_value) <> 'null'
  union select 'primary key on ' || name, 0 from columns where pk
  union select 'generated column ' || name, is_ours from columns where hidden
  union select 'unique (' || group_concat(c.name) || ')', 0
    from pragma_index_list('raw_order_lines', 'main') as i,
      pragma_index_info(i.name, 'main') as c
    where origin = 'u' group by i.name
  union select 'foreign key ' || name || ' to ' || `table` || ' on delete ' || on_delete, is_ours
    from columns join pragma_foreign_key_list('raw_order_lines', 'main')
      on `from` = name
  union select 'check ' || replace(substr(rest, 1, instr(rest, ')')), ' ', ''), 0 from clauses
    where word = 'check' and (rest glob '(*' or rest glob '/[*]*' or rest glob '--*')
  union select word || ' ' || rule.value, 0 from clauses, json_each('["nocase", "rtrim", "replace", "ignore"]') as rule
    where word <> 'check' and ltrim(rest, '"''`[') glob rule.value || '*'
  -- What follows the last bracket: STRICT or WITHOUT ROWID.
  union select trim(substr(sql, length(rtrim(sql, replace(sql, ')', ''))) + 1)), 0
    from definition where sql not like '%)')
select type || ' ' || name as name, instr(sql, '/* delsert_hook */') as is_ours
from "main".sqlite_master
where tbl_name = 'raw_order_lines' collate nocase
  and type in ('index', 'trigger') and name not glob 'delsert_*'
-- A definition that still has the length that it states is all the project's.
union select name, is_ours or instr(sql, '/* delsert: ' || length(substr(sql, instr(sql, ' */') + 3)) || ' */')
from traits, definition;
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
select cid, lower(name) as name from pragma_table_xinfo('raw_order_lines', 'main');

-- Swap the tables, unless a foreign key would act on the drop.
update delsert_run set ok = ok + 1, fault = (
  select 'dropping it would change the rows of ' || group_concat(name, ', ')
    || '; turn foreign_keys off for this run'
  from "main".sqlite_master, pragma_foreign_key_list(name, 'main'), pragma_foreign_keys
  where foreign_keys and `table` = 'raw_order_lines' collate nocase
    and on_delete <> 'NO ACTION' and instr(lower(sql), 'references'));
savepoint delsert;
drop table if exists "main"."raw_order_lines";
-- Without the pragma, views on the table would stop the rename.
pragma legacy_alter_table = on;
alter table "main"."delsert_new_68666f5959f8" rename to "raw_order_lines";
pragma legacy_alter_table = off;
update delsert_run set ok = ok + 1 where 'delsert_new_68666f5959f8' not in (select name from "main".sqlite_master);

-- Stop if something that others added is gone.
update delsert_run set ok = ok + 1, fault = (
  select 'rebuilding it would lose what the project does not make: '
    || group_concat(name, ', ') || '; make it in a contract or a post-hook, or drop it'
  from delsert_kept where lower(name) not in (select lower(name) from delsert_parts));

-- Stop if the change harms a view that others made.
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name
    from pragma_table_xinfo('raw_order_lines', 'main')),
  lost as (select name from delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from delsert_columns) except select name from delsert_columns),
  moved as (select name from (select * from delsert_columns except select * from new) union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from delsert_views),
  -- The views that the change reaches, directly or through other views.
  readers (name) as (
    select 'raw_order_lines' where exists (select 1 from moved)
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> 'raw_order_lines';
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

-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 8;
drop table temp.delsert_run;
commit;
