-- delsert snapshot 1
-- node: "seed.shop.products"
-- target: "trino"
-- relation: "demo.products"
-- materialization: "seed"
-- columns: {"sku":"varchar(12)","name":"varchar","price_cents":"integer","changed_on":"date"}
-- generator: 2
-- config: {"column_types":{"sku":"varchar(12)"}}
-- builds: {"kind":"table","schema":"demo","name":"products"}
-- seed: {"rows":3,"values":{"changed_on":"18b433d5","name":"1ad46dcf","price_cents":"0fff695e","sku":"a3e24fbb"}}
-- texts: [{"of":"rows","at":[[573,118]],"sum":"3ec30c7e"}]

create schema if not exists "lake"."demo";

-- A new table, to compare properties with.
create or replace table "lake"."demo"."delsert_state_2e0f7ecae862" as select true as is_new;

-- The rows may take many statements, so they gather in a work table first.
create or replace table "lake"."demo"."delsert_new_2e0f7ecae862" (
  "sku" varchar(12),
  "name" varchar,
  "price_cents" integer,
  "changed_on" date
);
insert into "lake"."demo"."delsert_new_2e0f7ecae862"
select cast(c0 as varchar(12)), cast(c1 as varchar), cast(c2 as integer),
    cast(c3 as date)
from (values
('tea', 'Green tea', '450', '2024-01-01'),
('pot', 'Teapot', '900', '2024-01-01'),
('cup', 'Cup', '350', '2024-01-01')
) as seed (c0, c1, c2, c3);

-- Only a table that exists can be asked for its properties.
create table if not exists "lake"."demo"."products" as
select * from "lake"."demo"."delsert_new_2e0f7ecae862";

-- Refuse to lose what others gave it: CREATE OR REPLACE keeps no comment and no property.
select fail('writing demo.products anew would lose ' || array_join(array_agg(name), ', ')
  || '; make it in the project, or drop it or the relation')
from (
  select 'its comment' as name from system.metadata.table_comments
    where catalog_name = 'lake' and schema_name = 'demo' and table_name = 'products'
    and comment <> ''
  union all select 'the comment on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'products' and comment <> ''
  union all select 'NOT NULL on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'products' and is_nullable = 'NO'
  union all select 'how it is partitioned' from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'products$partitions' and column_name = 'partition'
  union all select 'the property ' || regexp_replace(key, '[.]column[.].*') from (
    select * from "lake"."demo"."products$properties"
    except select * from "lake"."demo"."delsert_state_2e0f7ecae862$properties")
    where key not in ('comment', 'current-snapshot-id', 'format', 'location')
  union all select 'its location'
    from (select max_by(manifest_list, committed_at) as own from "lake"."demo"."products$snapshots"),
      (select max(manifest_list) as usual from "lake"."demo"."delsert_state_2e0f7ecae862$snapshots")
    where regexp_replace(own, '/[^/]+/metadata/[^/]+$') <> regexp_replace(usual, '/[^/]+/metadata/[^/]+$')
      or not regexp_like(own, '-[0-9a-f]{32}/metadata/[^/]+$')
      and strpos(own, '/' || 'products' || '/metadata/') = 0
)
having count(*) > 0;

-- Build it anew.
create or replace table "lake"."demo"."products" as
select * from "lake"."demo"."delsert_new_2e0f7ecae862";

-- Clean up.
drop table "lake"."demo"."delsert_new_2e0f7ecae862";
drop table "lake"."demo"."delsert_state_2e0f7ecae862";
