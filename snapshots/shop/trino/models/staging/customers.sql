-- delsert snapshot 1
-- node: "model.shop.customers"
-- target: "trino"
-- relation: "demo.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"integer","name":"varchar"}
-- digests: ["885ea850","acc22f79"]
-- generator: 2
-- config: {}
-- builds: {"kind":"view","schema":"demo","name":"customers"}
-- queries: [{"runs":"all","at":[[1588,88]],"sum":"47d1f625"}]

create schema if not exists "lake"."demo";

-- Refuse a database that has changed since the compile.
select fail(message) from (
select 'customers: the columns of demo.raw_customers have changed; use compile --staged or probe again. Changes: '
  || array_join(array_agg(name), ', ') as message
from (
with known (col) as (values ('id'), ('name'), ('email')),
  listed as (select lower(a.col_name) as col from (select column_name as col_name, data_type as col_type, ordinal_position as col_position
    from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_customers') as a)
select 'added ' || col as name from listed where col not in (select col from known)
union select case when exists (select 1 from listed) then 'removed ' || col else 'it does not exist' end
  from known where col not in (select col from listed)
) as offending having count(name) > 0
);

-- Refuse to lose what others gave it: CREATE OR REPLACE keeps no comment and no property.
select fail('writing demo.customers anew would lose ' || array_join(array_agg(name), ', ')
  || '; make it in the project, or drop it or the relation')
from (
  select 'its comment' as name from system.metadata.table_comments
    where catalog_name = 'lake' and schema_name = 'demo' and table_name = 'customers'
    and comment <> ''
  union all select 'the comment on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'customers' and comment <> ''
)
having count(*) > 0;

-- Build it anew.
create or replace view "lake"."demo"."customers" as
-- Everything but the e-mail address.
select id, name
from "lake"."demo"."raw_customers";
