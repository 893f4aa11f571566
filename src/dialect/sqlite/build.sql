--- about build.sql
The statements that make a table, a view or an index. See build.rs.

--- refuse_kind
update delsert_run set ok = ok + 1, fault = iif(kind = '{{kind}}', 'it is a {{kind}}; drop it first', null)

--- create
{{head}}{{query}}

--- create_like_batch
create table if not exists {{target}} as select * from delsert_batch limit 0

--- create_view
create view {{target}} /* delsert */ as
{{query}}

--- index
create {{kind}} if not exists {{schema}}.{{name}} on {{identifier}} ({{columns}});
update delsert_run set ok = ok + 1 from pragma_index_info('{{name}}', {{schema_text}})

--- changed_text
-- A numeric column takes text only if that spells its number exactly.
update delsert_run set ok = ok + 1, fault = (
  select 'the type of ' || name || ' would change the text ' || quote(value)
    || '; cast it, or change the contract'
  from ({{values}})
  where typeof(value) = 'text' and cast(value as numeric) = value and cast(value as integer) || '' <> value
    and not (instr(value, '.') and printf('%.*f', length(value) - instr(value, '.'), value) = value))

--- enforced_references
{{schema}}.sqlite_master, pragma_foreign_key_list(name, {{schema_text}}), pragma_foreign_keys
  where foreign_keys and `table` = {{identifier_text}} collate nocase

--- drop_cascades
update delsert_run set ok = ok + 1, fault = (
  select 'dropping it would change the rows of ' || group_concat(name, ', ')
    || '; turn foreign_keys off for this run'
  from {{references}}
    and on_delete <> 'NO ACTION' and instr(lower(sql), 'references'))

--- swap
drop table if exists {{target}};
-- Without the pragma, views on the table would stop the rename.
pragma legacy_alter_table = on;
alter table {{fresh}} rename to {{identifier}};
pragma legacy_alter_table = off;
update delsert_run set ok = ok + 1 where '{{name}}' not in (select name from {{schema}}.sqlite_master)
