Each section is one or more statements. {{name}} is filled in by the Rust files of this folder.

Newer versions list a table's current snapshot, format and location among its `$properties`. Those differ between any
two tables or repeat another row, so `properties` leaves them out. https://github.com/trinodb/trino/pull/24922

--- make_schema
create schema if not exists {{schema}}

--- inspect
-- Trino has neither IF nor variables, so a table notes whether this is a later run.
create or replace table {{state}}{{like_target}} as
select count(*) > 0 as stored {{listed}} and table_type <> 'VIEW'

--- make_sample
-- A new table, to compare properties with.
create or replace table {{state}}{{like_target}} as select true as is_new

--- check
select fail(message) from ({{query}}){{where}}

--- report
select if(failed = 1, fail(message), 'warning: ' || message) as warning from ({{query}}){{where}}

--- create_if_missing
create table if not exists {{target}}{{options}} as
{{query}}

--- create_anew
-- Build it anew.
create or replace {{kind}} {{target}}{{options}} as
{{query}}

--- stage
create or replace table {{name}} as
{{query}}

--- misfits
-- Refuse a batch with other columns than the table. An insert would round or cut a value of another type.
select fail('{{named}} does not fit its model: '
  || array_join(array_agg(column_name || fault), ', ')
  || ' (on_schema_change is {{policy}}); alter the table, or use --full-refresh')
from (
  select column_name, case
    when old_type is null then ' is new'{{when_lost}}
    when old_type <> new_type
      and (old_type, new_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
      then ' has another type' end as fault
  from (select column_name, data_type as old_type {{stored}})
  full join (select column_name, data_type as new_type {{brought}}) using (column_name))
where fault is not null{{narrowed}}
having count(*) > 0

--- misplaced
-- Refuse columns in another order. The compile does not know their names, so they go by position.
select fail('{{named}} and its model have their columns in another order: '
  || array_join(array_agg(coalesce(old_name, new_name)), ', ') || '; {{advice}}')
from (select ordinal_position, column_name as old_name {{stored}})
full join (select ordinal_position, column_name as new_name {{brought}}) using (ordinal_position)
where old_name is distinct from new_name{{narrowed}}
having count(*) > 0

--- keyless_rows
-- Refuse to replace a row that has no key by anything but its own copy.
select fail('{{named}}: a stored row has no key, '
  || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
from (
  select {{columns}}
  from {{target}} as DBT_INTERNAL_DEST where {{keyless}}
    and {{replaced}}
  except all
  select {{columns}}
  from {{batch}} where {{keyless}})

--- append
-- Append the batch.
insert into {{target}} ({{columns}})
select {{columns}}
from {{batch}}

--- append_by_position
-- Append the batch.
insert into {{target}} select * from {{batch}}

--- as_stored
(
    select {{columns}}
    from {{target}} where false
    union all select {{columns}}
    from {{batch}})

--- replace
-- Delete and insert in one Iceberg commit: each key of the batch deletes, and its rows never match, so they insert.
-- Keys take the stored types by a union, and compare as JSON text, which matches NULL with NULL and can be hashed.
merge into {{target}} as DBT_INTERNAL_DEST
using (
  select distinct {{key}},
    {{nulls}}
  from {{as_stored}}
  union all
  select null, {{columns}}
  from {{batch}}
) as source (delsert_key, {{slots}})
on delsert_key = {{key}}{{narrowed}}
when matched then delete
when not matched and delsert_key is null then
  insert ({{columns}})
  values ({{slots}})

--- rewrite
-- Refuse a key that the batch lacks.
select {{key}}
from {{batch}} limit 0;
-- Write the table anew with the batch in place of its keys. A MERGE would need the names of the columns.
create or replace table {{target}}{{options}} as
select * from {{target}} as DBT_INTERNAL_DEST
where not coalesce({{key}} in (
  select {{key}}
  from {{as_stored}}){{narrowed}}, false)
union all
select * from {{batch}}

--- merge
-- Update the rows whose keys the batch has, and insert the rest. A union gives the batch the stored types.
merge into {{target}} as DBT_INTERNAL_DEST
using {{as_stored}} as DBT_INTERNAL_SOURCE
on {{matching}}{{update}}
when not matched then
  insert ({{columns}})
  values ({{values}})

--- replace_all
-- Replace every row in one Iceberg commit: the first row of the source deletes, and the others insert.
merge into {{target}}
using (
  select true, {{nulls}}
  where {{stored}}
  union all
  select false, {{columns}}
  from {{batch}}
) as source (delsert_deletes, {{slots}})
on delsert_deletes
when matched then delete
when not matched and not delsert_deletes then
  insert ({{columns}})
  values ({{slots}})

--- lost
-- Refuse to lose what others gave it: CREATE OR REPLACE keeps no comment and no property.
select fail('writing {{named}} anew would lose ' || array_join(array_agg(name), ', ')
  || '; {{advice}}')
from (
  select 'its comment' as name from system.metadata.table_comments
    where catalog_name = {{catalog}} and schema_name = {{schema_text}} and table_name = {{identifier_text}}
    and comment <> ''
  union all select 'the comment on ' || column_name {{columns}} and comment <> ''{{properties}}
){{unless_remade}}
having count(*) > 0

--- properties
  union all select 'NOT NULL on ' || column_name {{columns}} and is_nullable = 'NO'
  union all select 'how it is partitioned' {{partitions}} and column_name = 'partition'
  union all select 'the property ' || regexp_replace(key, '[.]column[.].*') from (
    select * from {{properties}}
    except select * from {{default_properties}})
    where key not in ('comment', 'current-snapshot-id', 'format', 'location')
  union all select 'its location'
    from (select max_by(manifest_list, committed_at) as own from {{snapshots}}),
      (select max(manifest_list) as usual from {{default_snapshots}})
    where regexp_replace(own, '/[^/]+/metadata/[^/]+$') <> regexp_replace(usual, '/[^/]+/metadata/[^/]+$')
      or not regexp_like(own, '-[0-9a-f]{32}/metadata/[^/]+$')
      and strpos(own, '/' || {{identifier_text}} || '/metadata/') = 0
