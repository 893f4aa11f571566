-- delsert snapshot 1
-- node: "seed.shop.raw_orders"
-- target: "trino"
-- relation: "demo.raw_orders"
-- materialization: "seed"
-- columns: {"id":"integer","customer_id":"integer","ordered_at":"timestamp(6)","status":"varchar"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"demo","name":"raw_orders"}
-- seed: {"rows":3,"values":{"customer_id":"45514bc7","id":"acd854ef","ordered_at":"1665f5cd","status":"631c8383"}}
-- texts: [{"of":"rows","at":[[582,135]],"sum":"7b5aa9c3"}]

create schema if not exists "lake"."demo";

-- A new table, to compare properties with.
create or replace table "lake"."demo"."delsert_state_1064873e676c" as select true as is_new;

-- The rows may take many statements, so they gather in a work table first.
create or replace table "lake"."demo"."delsert_new_1064873e676c" (
  "id" integer,
  "customer_id" integer,
  "ordered_at" timestamp(6),
  "status" varchar
);
insert into "lake"."demo"."delsert_new_1064873e676c"
select cast(c0 as integer), cast(c1 as integer), cast(c2 as timestamp(6)),
    cast(c3 as varchar)
from (values
('1', '1', '2024-03-01 09:15:00', 'shipped'),
('2', '2', '2024-03-01 11:30:00', 'shipped'),
('3', '1', '2024-03-02 16:40:00', 'placed')
) as seed (c0, c1, c2, c3);

-- Only a table that exists can be asked for its properties.
create table if not exists "lake"."demo"."raw_orders" as
select * from "lake"."demo"."delsert_new_1064873e676c";

-- Refuse to lose what others gave it: CREATE OR REPLACE keeps no comment and no property.
select fail('writing demo.raw_orders anew would lose ' || array_join(array_agg(name), ', ')
  || '; make it in the project, or drop it or the relation')
from (
  select 'its comment' as name from system.metadata.table_comments
    where catalog_name = 'lake' and schema_name = 'demo' and table_name = 'raw_orders'
    and comment <> ''
  union all select 'the comment on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_orders' and comment <> ''
  union all select 'NOT NULL on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_orders' and is_nullable = 'NO'
  union all select 'how it is partitioned' from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'raw_orders$partitions' and column_name = 'partition'
  union all select 'the property ' || regexp_replace(key, '[.]column[.].*') from (
    select * from "lake"."demo"."raw_orders$properties"
    except select * from "lake"."demo"."delsert_state_1064873e676c$properties")
    where key not in ('comment', 'current-snapshot-id', 'format', 'location')
  union all select 'its location'
    from (select max_by(manifest_list, committed_at) as own from "lake"."demo"."raw_orders$snapshots"),
      (select max(manifest_list) as usual from "lake"."demo"."delsert_state_1064873e676c$snapshots")
    where regexp_replace(own, '/[^/]+/metadata/[^/]+$') <> regexp_replace(usual, '/[^/]+/metadata/[^/]+$')
      or not regexp_like(own, '-[0-9a-f]{32}/metadata/[^/]+$')
      and strpos(own, '/' || 'raw_orders' || '/metadata/') = 0
)
having count(*) > 0;

-- Build it anew.
create or replace table "lake"."demo"."raw_orders" as
select * from "lake"."demo"."delsert_new_1064873e676c";

-- Clean up.
drop table "lake"."demo"."delsert_new_1064873e676c";
drop table "lake"."demo"."delsert_state_1064873e676c";
