--- about carry_over.sql
The statements that keep a rebuild from harming what others made. See carry_over.rs.

The view `delsert_parts` describes each index, trigger, constraint, default, collation and table option, and says
whether the project made it. It is read before the rebuild and after it.

--- attachments
select type || ' ' || name as name, instr(sql, '/* {{mark}} */'){{or_remade}} as is_ours
from {{schema}}.sqlite_master
where tbl_name = {{identifier_text}} collate nocase
  and type in ('index', 'trigger') and name not glob 'delsert_*'

--- parts_of_view
create temp view delsert_parts as
{{attachments}}

--- parts_of_table
create temp view delsert_parts as
with definition as (
  select sql from {{schema}}.sqlite_master
  where name = {{identifier_text}} collate nocase and type = 'table'
), columns as (
  select *, sql glob '*{{mark}} ' || hex(name) || ' *' as is_ours
  from definition, pragma_table_xinfo({{identifier_text}}, {{schema_text}})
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
    from pragma_index_list({{identifier_text}}, {{schema_text}}) as i,
      pragma_index_info(i.name, {{schema_text}}) as c
    where origin = 'u' group by i.name
  union select 'foreign key ' || name || ' to ' || `table` || ' on delete ' || on_delete, is_ours
    from columns join pragma_foreign_key_list({{identifier_text}}, {{schema_text}})
      on `from` = name
  union select 'check ' || replace(substr(rest, 1, instr(rest, ')')), ' ', ''), 0 from clauses
    where word = 'check' and (rest glob '(*' or rest glob '/[*]*' or rest glob '--*')
  union select word || ' ' || rule.value, 0 from clauses, json_each('["nocase", "rtrim", "replace", "ignore"]') as rule
    where word <> 'check' and ltrim(rest, '"''`[') glob rule.value || '*'
  -- What follows the last bracket: STRICT or WITHOUT ROWID.
  union select trim(substr(sql, length(rtrim(sql, replace(sql, ')', ''))) + 1)), 0
    from definition where sql not like '%)')
{{attachments}}
-- A definition that still has the length that it states is all the project's.
union select name, is_ours or instr(sql, '/* delsert: ' || length(substr(sql, instr(sql, ' */') + 3)) || ' */')
from traits, definition

--- keep
create temp table delsert_kept as select name from delsert_parts where not is_ours

--- lost
update delsert_run set ok = ok + 1, fault = (
  select 'rebuilding it would lose what the project does not make: '
    || group_concat(name, ', ') || '; make it in a contract or a post-hook, or drop it'
  from delsert_kept where lower(name) not in (select lower(name) from delsert_parts))

--- views
create temp view delsert_views as
select lower(name) as name, lower(sql) || ' ' as words, is_ours,
  code glob '*[tl.,][*][,f]*' as has_star,
  -- It may depend on the number or the order of the columns that a star gives.
  code like '%)as(%' or code like '%)asselect%' or code like '%)aswith%' or code like '%materialized%'
    or code glob '*by[1-9]*' or code like '%union%' or code like '%except%' or code like '%intersect%' as counts_columns
from (
  select name, sql, replace(replace(replace(lower(sql), ' ', ''), char(10), ''), char(9), '') as code,
    instr(sql, '/* delsert */')

--- end_of_views
 as is_ours
  from {{schema}}.sqlite_master where type = 'view');

--- view_text
  select replace(sql, ' /* delsert */', '') as sql from {{schema}}.sqlite_master
  where name = {{identifier_text}} collate nocase and type = 'view'

--- note_table
create temp table delsert_columns as
select cid, lower(name) as name from pragma_table_xinfo({{identifier_text}}, {{schema_text}})

--- note_view
create temp table delsert_columns as
select cid, lower(name) as name from (
  select 1 from delsert_views where not is_ours and name <> {{lower_name}}
    and words glob '*[^a-z0-9_]' || {{lower_name}} || '[^a-z0-9_]*'
    and (has_star and counts_columns or words like '%natural%') limit 1
) cross join pragma_table_xinfo({{identifier_text}}, {{schema_text}});
create temp table delsert_text as
{{text}}

--- readers
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name
    from pragma_table_xinfo({{identifier_text}}, {{schema_text}})),
  lost as (select name from delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from delsert_columns) except select name from delsert_columns),
  moved as (select name from (select * from delsert_columns except select * from new) union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from delsert_views),
  -- The views that the change reaches, directly or through other views.
  readers (name) as (
    select {{lower_name}} where exists (select 1 from moved){{or_changed}}
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> {{lower_name}};
update delsert_run set ok = ok + 1, fault = (
  select 'rebuilding it would break or change the view '
    || group_concat(name, ', ') || '; change or drop that first'
  from delsert_readers where is_harmed)

--- bind_readers
-- Each of them must still be readable. SQLite's error would not name the view.
select 'checking the view ' || name from delsert_readers;
update delsert_run set ok = ok + 1
where (select count(*) from delsert_readers as reader, pragma_table_info(reader.name, {{schema_text}})) >= 0

--- drop_notes
drop table temp.delsert_kept;
drop table temp.delsert_columns;
drop table temp.delsert_readers;
drop view temp.delsert_views;
drop view temp.delsert_parts
