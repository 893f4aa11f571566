Each section is one or more statements, or a query for the `message` of a check. The Rust files fill in {{name}}.

--- run
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, kind, seen)

--- before_run
-- A client may go on after an error. So delsert_run counts the steps that succeed, and a short count rolls back.
pragma defer_foreign_keys = on

--- start_count
replace into delsert_run select 1, -defer_foreign_keys, null, 0 from pragma_defer_foreign_keys

--- begin
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = coalesce(kind, {{kind}}, '');
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off

--- count
update delsert_run set ok = ok + 1 where {{succeeded}}

--- check
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
{{query}}
){{narrowed}}), 1)

--- watch
create temp trigger delsert_watch after {{event}} on {{table}}
  when false begin insert into delsert_run (ok) values (0); end

--- unmark
delete from temp.sqlite_sequence where name = 'delsert_run'

--- count_marked
update delsert_run set ok = ok + 1{{also}} where 'delsert_run' in (select name from temp.sqlite_sequence)

--- verdict
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not {{steps}}

--- report
select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
{{query}}
) where {{when}}

--- hook_in_trigger
create temp trigger delsert_hook after update of seen on delsert_run begin
{{query}}
; update delsert_run set ok = ok + 1; end

--- run_and_count
{{head}}{{query}}
; update delsert_run set ok = ok + 1

--- stage
create temp table delsert_{{name}} as
{{query}}

--- index
create {{kind}} if not exists {{schema}}.{{name}} on {{identifier}} ({{columns}});
update delsert_run set ok = ok + 1 where '{{name}}' in (select name from {{schema}}.sqlite_master)

--- create_view
create view {{target}} /* delsert */ as
{{query}}

--- rename
-- Or the views on the table would stop the rename.
pragma legacy_alter_table = on;
alter table {{fresh}} rename to {{identifier}};
pragma legacy_alter_table = off

--- cascading_tables
select m.name from {{schema}}.sqlite_master as m, pragma_foreign_key_list(m.name, {{schema_text}}) as k
  where (select * from pragma_foreign_keys)
    and k.`table` = {{identifier_text}} collate nocase and k.on_delete {{actions}}

--- attachments
  select type || ' ' || name as name from {{schema}}.sqlite_master
  where tbl_name = {{identifier_text}} collate nocase and type in ('index', 'trigger') and name not glob 'delsert_*'

--- traits
create temp view delsert_traits as
with definition as (
    select sql from {{schema}}.sqlite_master where name = {{identifier_text}} collate nocase and type = 'table'),
  columns as (
    select c.*, sql glob '*{{mark}} ' || hex(name) || ' *' as is_ours
    from definition, pragma_table_xinfo({{identifier_text}}, {{schema_text}}) as c),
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
  from pragma_index_list({{identifier_text}}, {{schema_text}}) as i,
    pragma_index_info(i.name, {{schema_text}}) as c
  where origin = 'u' group by i.name
union select 'foreign key ' || name || ' to ' || `table` || ' on delete ' || on_delete, is_ours
  from columns join pragma_foreign_key_list({{identifier_text}}, {{schema_text}}) on `from` = name
union select 'check ' || replace(substr(rest, 1, instr(rest, ')')), ' ', ''), 0 from clauses
  where word = 'check' and (rest glob '(*' or rest glob '/[*]*' or rest glob '--*')
union select word || ' ' || rule.value, 0 from clauses, json_each('["nocase", "rtrim", "replace", "ignore"]') as rule
  where word <> 'check' and ltrim(rest, '"''`[') glob rule.value || '*'
union select trim(substr(sql, length(rtrim(sql, replace(sql, ')', ''))) + 1)), 0 from definition where sql not like '%)'

--- keep
create temp table delsert_kept as
{{attachments}}
    and not instr(sql, '/* {{mark}} */') and lower(name) not in ({{remade}}){{traits}}

--- keep_traits

  union select name from temp.delsert_traits where not is_ours and not exists (
    select 1 from {{schema}}.sqlite_master where name = {{identifier_text}} collate nocase
      and instr(sql, '/* delsert: ' || length(substr(sql, instr(sql, ' */') + 3)) || ' */'))

--- lost
  select name from temp.delsert_kept where lower(name) not in (select lower(name) from (
{{attachments}}{{traits}}))

--- views
create temp view delsert_views as
select lower(name) as name, lower(sql) || ' ' as words, code glob '*[tl.,][*][,f]*' as has_star,
  code like '%)as(%' or code like '%)asselect%' or code like '%)aswith%' or code like '%materialized%'
    or code glob '*by[1-9]*' or code like '%union%' or code like '%except%'
    or code like '%intersect%' as counts_columns, is_ours
from (select name, sql, replace(replace(replace(lower(sql), ' ', ''), char(10), ''), char(9), '') as code,
  instr(sql, '/* delsert */') or lower(name) in (''

--- end_of_views
) as is_ours
  from {{schema}}.sqlite_master where type = 'view');

--- view_text
(select replace(sql, ' /* delsert */', '') from {{schema}}.sqlite_master
  where name = {{identifier_text}} collate nocase and type = 'view')

--- columns
create temp table delsert_columns as
select cid, lower(name) as name from {{needed}}pragma_table_xinfo({{identifier_text}}, {{schema_text}})

--- columns_needed
(
  select 1 from temp.delsert_views where not is_ours and name <> lower({{identifier_text}})
    and words glob '*[^a-z0-9_]' || lower({{identifier_text}}) || '[^a-z0-9_]*'
    and (has_star and counts_columns or words like '%natural%') limit 1) cross join

--- readers
create temp table delsert_readers as
with recursive
  new as (select cid, lower(name) as name from pragma_table_xinfo({{identifier_text}}, {{schema_text}})),
  lost as (select name from temp.delsert_columns except select name from new),
  gained as (select name from new where exists (select 1 from temp.delsert_columns)
    except select name from temp.delsert_columns),
  moved as (select name from (select * from temp.delsert_columns except select * from new)
    union select name from gained),
  views as not materialized (
    select *, exists (select 1 from lost where words glob '*[^a-z0-9_]' || lost.name || '[^a-z0-9_]*') as reads_lost
    from temp.delsert_views),
  readers (name) as (
    select lower({{identifier_text}}) where exists (select 1 from moved){{or_changed}}
    union select views.name from readers join views on instr(words, readers.name)
      and words glob '*[^a-z0-9_]' || readers.name || '[^a-z0-9_]*'
    where not is_ours or has_star and not reads_lost)
select name, reads_lost or has_star and counts_columns and exists (select 1 from moved)
  or words like '%natural%' and exists (select 1 from lost union select 1 from gained) as is_harmed
from views where name in readers and not is_ours and name <> lower({{identifier_text}})

--- bind_readers
select 'checking the view ' || name from temp.delsert_readers;
update delsert_run set ok = ok + 1 where (select count(*) from temp.delsert_readers as r, pragma_table_info(r.name, {{schema_text}})) >= 0

--- drop_notes
drop table temp.delsert_kept;
drop table temp.delsert_columns;
drop table temp.delsert_readers;
drop view temp.delsert_views

--- changed_text
select {{shown}} || ': the type of ' || name || ' would change the text ' || quote(value)
  || '; cast it, or change the contract' as message
from ({{values}})
where typeof(value) = 'text' and cast(value as numeric) = value and cast(value as integer) || '' <> value
  and not (instr(value, '.') and printf('%.*f', length(value) - instr(value, '.'), value) = value) limit 1

--- fit
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
create temp table delsert_fit as select * from {{target}} limit 0;
insert into delsert_fit {{rows}}

--- fit_back
create temp table delsert_back as select * from {{batch}} limit 0;
insert into delsert_back {{rows}}

--- unfit
select {{shown}} || ': a value would be changed by the type of its column; cast it, or use --full-refresh'
  as message
from ({{before}} except select * from {{after}})

--- unfilled
  select name from pragma_table_info({{identifier_text}}, {{schema_text}})
  where {{test}} and lower(name) {{is_in}} (select lower(name) from pragma_table_info('delsert_batch', 'temp'))

--- keyless_rows
with old as ({{old}}),
  new as (select * from {{new}} where {{keyless}}),
  sorted as (select *, 0 as delsert_side, 0 from new union select *, 0, 0 from old
    union select *, 1, row_number() over () from old union select *, 2, row_number() over () from new order by 1)
select {{shown}} || ': a row whose key is NULL would be replaced by another; '
  || 'set meta.delsert.null_keys to match or distinct' as message
from (select delsert_side as side, sum(delsert_side = 0) over (rows unbounded preceding) as copies from sorted)
group by copies having sum(side = 1) > sum(side = 2)

--- keys
create temp table delsert_keys as select distinct {{keys}} from delsert_fit{{selected}}

--- index_keys
create index temp.delsert_keys_index on delsert_keys ({{names}})

--- delete
delete from {{target}} as DBT_INTERNAL_DEST
  where ({{parts}}) in delsert_keys and ({{exact_parts}}) in delsert_keys{{narrowed}}

--- delete_nulls
delete from {{target}} as DBT_INTERNAL_DEST
  where {{part}} is null and (select 1 from delsert_keys where delsert_key_1 is null){{narrowed}}

--- delete_partial_nulls
delete from {{target}} as DBT_INTERNAL_DEST
  where ({{part}} is null or {{part}} in (select delsert_key_1 from delsert_keys where {{key_has_null}}))
    and ({{has_null}}) and (select 1 from delsert_keys where {{matching}}){{narrowed}}

--- cascaded
select {{shown}} || ': deleting its rows would change those of ' || name || '; {{advice}}' as message
from ({{tables}} and seen > 0)

--- new_rows
create temp table delsert_new as select DBT_INTERNAL_SOURCE.* from {{batch}} as DBT_INTERNAL_SOURCE
  where not exists (select 1 from {{target}} as DBT_INTERNAL_DEST where {{matching}})

--- expect_rows
update delsert_run set seen = (select (select count(*) from {{target}}) + ({{more}})
  from {{schema}}.sqlite_master where name = {{identifier_text}} collate nocase and sql like '%conflict%')

--- dropped_rows
select {{shown}} || ': ON CONFLICT would drop rows' as message
where seen is not null and seen <> (select count(*) from {{target}})
