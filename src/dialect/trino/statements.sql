Each section is one or more statements. {{name}} is filled in by steps.rs.

--- inspect
create or replace table {{state}} as select coalesce({{kind}}, '') = 'table' as stored

--- check
select if(failed = 1, fail(message), 'warning: ' || message) as warning from ({{query}}) as checked where {{when}}

--- replace
-- One MERGE is one Iceberg snapshot. Each distinct key deletes; the batch's rows never match, so they insert.
-- Keys are compared as JSON text, which matches NULL with NULL and can still be hashed.
merge into {{target}} as DBT_INTERNAL_DEST
using (
  select distinct {{key}} as delsert_key, {{nulls}} from {{batch}}
  union all
  select null, {{columns}} from {{batch}}
) as source (delsert_key, {{slots}})
on delsert_key = {{key}}{{narrowed}}
when matched then delete
when not matched and delsert_key is null then insert ({{columns}}) values ({{slots}})

--- rewrite
-- MERGE needs the names of the columns, and the compile does not know them. So the table is written anew.
create or replace table {{target}} as
select * from {{target}} as DBT_INTERNAL_DEST where not coalesce({{key}} in (select {{key}} from {{batch}}){{narrowed}}, false)
union all
select * from {{batch}}

--- merge
merge into {{target}} as DBT_INTERNAL_DEST using {{batch}} as DBT_INTERNAL_SOURCE on {{matching}}
when matched then update set {{assignments}}
when not matched then insert ({{columns}}) values ({{values}})

--- misplaced
  select coalesce(a.col_name, b.col_name) as name from ({{stored}}) as a
  full join ({{brought}}) as b on a.col_position = b.col_position where a.col_name is distinct from b.col_name

--- partitioned
select 1 as failed, {{shown}} || ' is partitioned, and would not be once written anew; name the columns in the model, or use --catalog' as message
from (select "$path" as path from {{target}} limit 1) as one_file where regexp_like(path, '/data/.*=.*/')
