Each section is one or more statements. {{name}} is filled in by the Rust files of this folder.

--- make_schema
create schema if not exists {{schema}}

--- inspect
create or replace table {{state}} as
select coalesce({{kind}}, '') = 'table' as stored

--- check
select if(failed = 1, fail(message), 'warning: ' || message) as warning from ({{query}}) as checked where {{when}}

--- create_if_missing
create table if not exists {{target}} as
{{query}}

--- create_anew
create or replace {{kind}} {{target}} as
{{query}}

--- stage
create or replace table {{name}} as
{{query}}

--- append
insert into {{target}} ({{columns}}) select {{columns}} from {{batch}}

--- append_by_position
insert into {{target}} select * from {{batch}}

--- replace
-- One MERGE is one Iceberg snapshot. Each distinct key deletes; the batch's rows never match, so they insert.
-- Keys are compared as JSON text, which matches NULL with NULL and can still be hashed.
merge into {{target}} as DBT_INTERNAL_DEST
using (
  select distinct {{key}} as delsert_key, {{nulls}} from {{as_stored}}
  union all
  select null, {{columns}} from {{batch}}
) as source (delsert_key, {{slots}})
on delsert_key = {{key}}{{narrowed}}
when matched then delete
when not matched and delsert_key is null then insert ({{columns}})
  values ({{slots}})

--- rewrite
-- On the batch alone, so that a key which it lacks is an error.
select {{key}} from {{batch}} limit 0;
-- MERGE needs the names of the columns, and the compile does not know them. So the table is written anew.
create or replace table {{target}} as
select * from {{target}} as DBT_INTERNAL_DEST
  where not coalesce({{key}} in (select {{key}} from {{as_stored}}){{narrowed}}, false)
union all
select * from {{batch}}

--- merge
merge into {{target}} as DBT_INTERNAL_DEST using {{as_stored}} as DBT_INTERNAL_SOURCE on {{matching}}
when matched then update set {{assignments}}
when not matched then insert ({{columns}}) values ({{values}})

--- misplaced
  select coalesce(a.col_name, b.col_name) as name from ({{stored}}) as a
  full join ({{brought}}) as b on a.col_position = b.col_position where a.col_name is distinct from b.col_name

--- replace_all
merge into {{target}} using (
  select true, {{nulls}} where {{stored}}
  union all
  select false, {{columns}} from {{batch}}
) as source (delsert_deletes, {{slots}})
on delsert_deletes
when matched then delete
when not matched and not delsert_deletes then insert ({{columns}}) values ({{slots}})

--- as_stored
(
    select {{columns}} from {{target}} where false
    union all select {{columns}} from {{batch}})

--- keyless_rows
select 1 as failed, {{shown}} || ': a stored row has no key, and the batch would replace it by another;'
  || ' set meta.delsert.null_keys to match or distinct' as message
from (select {{columns}} from {{target}} as DBT_INTERNAL_DEST
  where {{keyless}} and {{replaced}}
  except all select {{columns}} from {{batch}} where {{keyless}}) limit 1

--- comments
  select 'its comment' as name from system.metadata.table_comments
  where catalog_name = {{catalog}} and schema_name = {{schema_text}} and table_name = {{identifier_text}}
    and comment <> ''
  union all select 'the comment on ' || column_name {{columns}} and comment <> ''

--- properties
  union all select 'NOT NULL on ' || column_name {{columns}} and is_nullable = 'NO'
  union all select 'how it is partitioned' {{partitions}} and column_name = 'partition'
  union all select 'the property ' || key
    from (select * from {{properties}} except select * from {{default_properties}})
    where key <> 'comment'
  union all select 'its location'
    from (select max_by(manifest_list, committed_at) as own from {{snapshots}}), (select max(manifest_list) as usual
      from {{default_snapshots}})
    where regexp_replace(own, '/[^/]+/metadata/[^/]+$') <> regexp_replace(usual, '/[^/]+/metadata/[^/]+$')
      or not regexp_like(own, '-[0-9a-f]{32}/metadata/[^/]+$')
      and strpos(own, '/' || {{identifier_text}} || '/metadata/') = 0
