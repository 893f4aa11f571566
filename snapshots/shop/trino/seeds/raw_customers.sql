-- delsert snapshot 1
-- node: "seed.shop.raw_customers"
-- target: "trino"
-- relation: "demo.raw_customers"
-- materialization: "seed"
-- columns: {"id":"integer","name":"varchar","email":"varchar"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"demo","name":"raw_customers"}
-- seed: {"rows":3,"values":{"email":"6d3e217e","id":"acd854ef","name":"d4d81bf2"}}
-- texts: [{"of":"rows","at":[[515,115]],"sum":"11075aa4"}]

create schema if not exists "lake"."demo";

-- A new table, to compare properties with.
create or replace table "lake"."demo"."delsert_state_031174b41548" as select true as is_new;

-- The rows may take many statements, so they gather in a work table first.
create or replace table "lake"."demo"."delsert_new_031174b41548" (
  "id" integer,
  "name" varchar,
  "email" varchar
);
insert into "lake"."demo"."delsert_new_031174b41548"
select cast(c0 as integer), cast(c1 as varchar), cast(c2 as varchar)
from (values
('1', 'Customer One', 'one@example.com'),
('2', 'Customer Two', null),
('3', 'Customer Three', 'three@example.com')
) as seed (c0, c1, c2);

-- Only a table that exists can be asked for its properties.
create table if not exists "lake"."demo"."raw_customers" as
select * from "lake"."demo"."delsert_new_031174b41548";

-- Refuse to lose what others gave it: CREATE OR REPLACE keeps no comment and no property.
select fail('writing demo.raw_customers anew would lose ' || array_join(array_agg(name), ', ')
  || '; make it in the project, or drop it or the relation')
from (
  select 'its comment' as name from system.metadata.table_comments
    where catalog_name = 'lake' and schema_name = 'demo' and table_name = 'raw_customers'
    and comment <> ''
  union all select 'the comment on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_customers' and comment <> ''
  union all select 'NOT NULL on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_customers' and is_nullable = 'NO'
  union all select 'how it is partitioned' from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_customers$partitions' and column_name = 'partition'
  union all select 'the property ' || regexp_replace(key, '[.]column[.].*') from (
    select * from "lake"."demo"."raw_customers$properties"
    except select * from "lake"."demo"."delsert_state_031174b41548$properties")
    where key not in ('comment', 'current-snapshot-id', 'format', 'location')
  union all select 'its location'
    from (select max_by(manifest_list, committed_at) as own from "lake"."demo"."raw_customers$snapshots"),
      (select max(manifest_list) as usual from "lake"."demo"."delsert_state_031174b41548$snapshots")
    where regexp_replace(own, '/[^/]+/metadata/[^/]+$') <> regexp_replace(usual, '/[^/]+/metadata/[^/]+$')
      or not regexp_like(own, '-[0-9a-f]{32}/metadata/[^/]+$')
      and strpos(own, '/' || 'raw_customers' || '/metadata/') = 0
)
having count(*) > 0;

-- Build it anew.
create or replace table "lake"."demo"."raw_customers" as
select * from "lake"."demo"."delsert_new_031174b41548";

-- Clean up.
drop table "lake"."demo"."delsert_new_031174b41548";
drop table "lake"."demo"."delsert_state_031174b41548";
