-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- target: "sqlite"
-- relation: "main.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"INTEGER","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["ad178e66","2fb6a819"]
-- generator: 2
-- config: {"contract":{"enforced":true},"persist_docs":{"relation":false}}
-- builds: {"kind":"table","schema":"main","name":"customer_totals"}
-- contract: {"types":{"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"},"constraints":[{"type":"primary_key","columns":["customer_id"]},{"type":"not_null","columns":["first_day"]}]}
-- queries: [{"runs":"all","at":[[970,623]],"sum":"4751a98c"}]

-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, 'main.customer_totals'
  from pragma_defer_foreign_keys;
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = (select type from "main".sqlite_master
  where name = 'customer_totals' collate nocase and type in ('table', 'view'));
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off;

-- The columns that the model selects.
savepoint delsert;
create temp table delsert_shape as
select shape.* from (select 1 as one) as one left join (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, case
  when sum(o.cents) is null
    or cast(sum(o.cents) as numeric) = sum(o.cents)
      and (cast(sum(o.cents) as integer) || '' = sum(o.cents) || ''
        or abs(cast(sum(o.cents) as real)) < 9e18)
  then cast(iif(cast(sum(o.cents) as integer) = sum(o.cents),
    sum(o.cents), round(sum(o.cents))) as integer)
  else json_extract('{}', 'cannot cast to bigint: ' || sum(o.cents)) end as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as shape on false limit 0;
update delsert_run set ok = ok + 1
where not exists (select * from temp.delsert_shape limit 0);

-- The columns that its contract declares.
savepoint delsert;
create temp table delsert_contract (
  `customer_id` integer,
  `first_day` date,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint
);
update delsert_run set ok = ok + 1
where not exists (select * from temp.delsert_contract limit 0);

-- Refuse a model that breaks its contract.
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
select 1 as failed, 'customer_totals breaks its contract: ' || group_concat(name, ', ') as message
from (
  select a.col_name || ' is ' || a.col_type || ', not ' || coalesce(b.col_type, 'in the contract') as name
  from (select name as col_name, type as col_type, cid as col_position
    from pragma_table_info('delsert_shape', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position
    from pragma_table_info('delsert_contract', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or false
  union all
  select a.col_name || ' is not selected' as name
  from (select name as col_name, type as col_type, cid as col_position
    from pragma_table_info('delsert_contract', 'temp')) as a
  left join (select name as col_name, type as col_type, cid as col_position
    from pragma_table_info('delsert_shape', 'temp')) as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
)), 1);
drop table temp.delsert_shape;
drop table temp.delsert_contract;

-- Build the table under a work name.
update delsert_run set ok = ok + 1, fault = iif(kind = 'view', 'it is a view; drop it first', null);
savepoint delsert;
create table "main"."delsert_new_4d783bb3940b" (/* delsert: 148 */
  `customer_id` integer,
  `first_day` date not null,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint,
  primary key (`customer_id`)
);
update delsert_run set ok = ok + 1
where not exists (select * from "main"."delsert_new_4d783bb3940b" limit 0);

-- Give it the model's rows.
savepoint delsert;
create temp table delsert_first as
select `customer_id`, `first_day`, `last_day`, `orders`, `spent_cents` from (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, case
  when sum(o.cents) is null
    or cast(sum(o.cents) as numeric) = sum(o.cents)
      and (cast(sum(o.cents) as integer) || '' = sum(o.cents) || ''
        or abs(cast(sum(o.cents) as real)) < 9e18)
  then cast(iif(cast(sum(o.cents) as integer) = sum(o.cents),
    sum(o.cents), round(sum(o.cents))) as integer)
  else json_extract('{}', 'cannot cast to bigint: ' || sum(o.cents)) end as spent_cents
from "main"."customers" as c
join "main"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id
) as model;
-- A numeric column takes text only if that spells its number exactly.
update delsert_run set ok = ok + 1, fault = (
  select 'the type of ' || name || ' would change the text ' || quote(value)
    || '; cast it, or change the contract'
  from (select 'customer_id' as name, +`customer_id` as value from delsert_first
    union all select 'first_day', +`first_day` from delsert_first
    union all select 'last_day', +`last_day` from delsert_first
    union all select 'orders', +`orders` from delsert_first
    union all select 'spent_cents', +`spent_cents` from delsert_first)
  where typeof(value) = 'text' and cast(value as numeric) = value and cast(value as integer) || '' <> value
    and not (instr(value, '.') and printf('%.*f', length(value) - instr(value, '.'), value) = value));
savepoint delsert;
create temp trigger delsert_watch after insert on "main"."delsert_new_4d783bb3940b"
  when false begin insert into delsert_run (ok) values (0); end;
savepoint delsert;
delete from temp.sqlite_sequence where name = 'delsert_run';
insert or abort into "main"."delsert_new_4d783bb3940b" select * from delsert_first;
update delsert_run set ok = ok + 1 from temp.sqlite_sequence where name = 'delsert_run';
drop trigger temp.delsert_watch;
drop table temp.delsert_first;

-- Note what others have added to it. What the project made bears a comment.
savepoint delsert;
create temp view delsert_parts as
with definition as (
  select sql from "main".sqlite_master
  where name = 'customer_totals' collate nocase and type = 'table'
), columns as (
  select *, sql glob '*delsert_hook ' || hex(name) || ' *' as is_ours
  from definition, pragma_table_xinfo('customer_totals', 'main')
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
    from pragma_index_list('customer_totals', 'main') as i,
      pragma_index_info(i.name, 'main') as c
    where origin = 'u' group by i.name
  union select 'foreign key ' || name || ' to ' || `table` || ' on delete ' || on_delete, is_ours
    from columns join pragma_foreign_key_list('customer_totals', 'main')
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
where tbl_name = 'customer_totals' collate nocase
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
select cid, lower(name) as name from pragma_table_xinfo('customer_totals', 'main');

-- Swap the tables, unless a foreign key would act on the drop.
update delsert_run set ok = ok + 1, fault = (
  select 'dropping it would change the rows of ' || group_concat(name, ', ')
    || '; turn foreign_keys off for this run'
  from "main".sqlite_master, pragma_foreign_key_list(name, 'main'), pragma_foreign_keys
  where foreign_keys and `table` = 'customer_totals' collate nocase
    and on_delete <> 'NO ACTION' and instr(lower(sql), 'references'));
savepoint delsert;
drop table if exists "main"."customer_totals";
-- Without the pragma, views on the table would stop the rename.
pragma legacy_alter_table = on;
alter table "main"."delsert_new_4d783bb3940b" rename to "customer_totals";
pragma legacy_alter_table = off;
update delsert_run set ok = ok + 1 where 'delsert_new_4d783bb3940b' not in (select name from "main".sqlite_master);

-- Stop if something that others added is gone.
update delsert_run set ok = ok + 1, fault = (
  select 'rebuilding it would lose what the project does not make: '
    || group_concat(name, ', ') || '; make it in a contract or a post-hook, or drop it'
  from delsert_kept where lower(name) not in (select lower(name) from delsert_parts));

-- Stop if the change harms a view that others made.
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name
    from pragma_table_xinfo('customer_totals', 'main')),
  lost as (select name from delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from delsert_columns) except select name from delsert_columns),
  moved as (select name from (select * from delsert_columns except select * from new) union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from delsert_views),
  -- The views that the change reaches, directly or through other views.
  readers (name) as (
    select 'customer_totals' where exists (select 1 from moved)
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> 'customer_totals';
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
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not 13;
drop table temp.delsert_run;
commit;
