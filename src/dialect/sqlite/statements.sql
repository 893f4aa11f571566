Each section is one or more statements. {{name}} is filled in by steps.rs.

--- begin
-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate

--- inspect
create temp table delsert_state as select coalesce({{kind}}, '') as kind

--- check
select json_extract('{}', '! ' || message) from ({{query}}) where {{when}}

--- report
select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from ({{query}}) where {{when}}

--- view
drop view if exists {{target}};
create view {{target}} as
{{query}};
-- A view's query is not checked until it is read.
select * from {{target}} limit 0

--- swap
create temp table delsert_kept as select name from {{schema}}.sqlite_master
  where tbl_name = {{identifier_text}} collate nocase and type in ('index', 'trigger') and sql is not null and name not glob 'delsert_*'
    and lower(name) not in ({{remade}});
drop table if exists {{target}};
-- Or the views on the table would stop the rename.
pragma legacy_alter_table = on;
alter table {{fresh}} rename to {{identifier}};
pragma legacy_alter_table = off

--- cascades
  select m.name from {{schema}}.sqlite_master as m, pragma_foreign_key_list(m.name, {{schema_text}}) as k, pragma_foreign_keys as p
  where p.foreign_keys and k.`table` = {{identifier_text}} collate nocase and k.on_delete <> 'NO ACTION'

--- lost
  select name from temp.delsert_kept except select name from {{schema}}.sqlite_master

--- delete
create temp table delsert_keys as select distinct {{keys}} from {{batch}};
delete from {{target}} as DBT_INTERNAL_DEST where ({{parts}}) in (select * from temp.delsert_keys){{narrowed}}

--- delete_nulls
create index temp.delsert_keys_index on delsert_keys ({{names}});
delete from {{target}} as DBT_INTERNAL_DEST
  where exists (select 1 from temp.delsert_keys where {{key_has_null}}) and ({{has_null}})
    and exists (select 1 from temp.delsert_keys where {{matching}}){{narrowed}}

--- insert
-- Joining with no rows puts the batch's columns in the table's order, which makes this an insert by name.
insert into {{target}} select stored.* from (select * from {{target}} limit 0) as stored natural right join {{source}}

--- new_rows
create temp table delsert_new as select DBT_INTERNAL_SOURCE.* from {{batch}} as DBT_INTERNAL_SOURCE
  where not exists (select 1 from {{target}} as DBT_INTERNAL_DEST where {{matching}})

--- fit
-- A column's affinity may change a value on its way in, so the batch is tried in an empty copy first.
create temp table delsert_fit as select * from {{target}} limit 0;
insert into temp.delsert_fit select stored.* from (select * from {{target}} limit 0) as stored natural right join {{batch}}

--- unfit
select 1 as failed, {{shown}} || ': a value would be changed by the type of its column; cast it, or use --full-refresh' as message
from (select stored.* from (select * from {{target}} limit 0) as stored natural right join {{batch}} except select * from temp.delsert_fit)
