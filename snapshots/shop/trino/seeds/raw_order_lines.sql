-- delsert snapshot 1
-- node: "seed.shop.raw_order_lines"
-- target: "trino"
-- relation: "demo.raw_order_lines"
-- materialization: "seed"
-- columns: {"order_id":"integer","sku":"varchar","quantity":"integer"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"demo","name":"raw_order_lines"}
-- seed: {"rows":4,"values":{"order_id":"3fe2604a","quantity":"f8297547","sku":"02c25f14"}}
-- texts: [{"of":"rows","at":[[523,74]],"sum":"b116c966"}]

create schema if not exists "lake"."demo";

-- A new table, to compare properties with.
create or replace table "lake"."demo"."delsert_state_908e240a9232" as select true as is_new;

-- The rows may take many statements, so they gather in a work table first.
create or replace table "lake"."demo"."delsert_new_908e240a9232" (
  "order_id" integer,
  "sku" varchar,
  "quantity" integer
);
insert into "lake"."demo"."delsert_new_908e240a9232"
select cast(c0 as integer), cast(c1 as varchar), cast(c2 as integer)
from (values
('1', 'tea', '1'),
('1', 'pot', '1'),
('2', 'tea', '1'),
('3', 'cup', '1')
) as seed (c0, c1, c2);

-- Only a table that exists can be asked for its properties.
create table if not exists "lake"."demo"."raw_order_lines" as
select * from "lake"."demo"."delsert_new_908e240a9232";

-- Refuse to lose what others gave it: CREATE OR REPLACE keeps no comment and no property.
select fail('writing demo.raw_order_lines anew would lose ' || array_join(array_agg(name), ', ')
  || '; make it in the project, or drop it or the relation')
from (
  select 'its comment' as name from system.metadata.table_comments
    where catalog_name = 'lake' and schema_name = 'demo' and table_name = 'raw_order_lines'
    and comment <> ''
  union all select 'the comment on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_order_lines' and comment <> ''
  union all select 'NOT NULL on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_order_lines' and is_nullable = 'NO'
  union all select 'how it is partitioned' from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_order_lines$partitions' and column_name = 'partition'
  union all select 'the property ' || regexp_replace(key, '[.]column[.].*') from (
    select * from "lake"."demo"."raw_order_lines$properties"
    except select * from "lake"."demo"."delsert_state_908e240a9232$properties")
    where key not in ('comment', 'current-snapshot-id', 'format', 'location')
  union all select 'its location'
    from (select max_by(manifest_list, committed_at) as own from "lake"."demo"."raw_order_lines$snapshots"),
      (select max(manifest_list) as usual from "lake"."demo"."delsert_state_908e240a9232$snapshots")
    where regexp_replace(own, '/[^/]+/metadata/[^/]+$') <> regexp_replace(usual, '/[^/]+/metadata/[^/]+$')
      or not regexp_like(own, '-[0-9a-f]{32}/metadata/[^/]+$')
      and strpos(own, '/' || 'raw_order_lines' || '/metadata/') = 0
)
having count(*) > 0;

-- Build it anew.
create or replace table "lake"."demo"."raw_order_lines" as
select * from "lake"."demo"."delsert_new_908e240a9232";

-- Clean up.
drop table "lake"."demo"."delsert_new_908e240a9232";
drop table "lake"."demo"."delsert_state_908e240a9232";
