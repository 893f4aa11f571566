-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- target: "trino"
-- relation: "demo.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["20b00046","89f8a606"]
-- generator: 2
-- config: {"contract":{"enforced":false},"persist_docs":{"relation":true}}
-- builds: {"kind":"table","schema":"demo","name":"customer_totals"}
-- queries: [{"runs":"all","at":[[305,276]],"sum":"9020deb8"}]
-- texts: [{"of":"description","at":[[2843,39]],"sum":"bd96fab1"}]

create schema if not exists "lake"."demo";

-- A new table, to compare properties with.
create or replace table "lake"."demo"."delsert_state_740f2e73ba88" as select true as is_new;

-- Only a table that exists can be asked for its properties.
create table if not exists "lake"."demo"."customer_totals" as
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, cast(sum(o.cents) as bigint) as spent_cents
from "lake"."demo"."customers" as c
join "lake"."demo"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id;

-- Refuse to lose what others gave it: CREATE OR REPLACE keeps no comment and no property.
select fail('writing demo.customer_totals anew would lose ' || array_join(array_agg(name), ', ')
  || '; make it in the project, or drop it or the relation')
from (
  select 'its comment' as name from system.metadata.table_comments
    where catalog_name = 'lake' and schema_name = 'demo' and table_name = 'customer_totals'
    and comment <> ''
  union all select 'the comment on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'customer_totals' and comment <> ''
  union all select 'NOT NULL on ' || column_name from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'customer_totals' and is_nullable = 'NO'
  union all select 'how it is partitioned' from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'customer_totals$partitions' and column_name = 'partition'
  union all select 'the property ' || regexp_replace(key, '[.]column[.].*') from (
    select * from "lake"."demo"."customer_totals$properties"
    except select * from "lake"."demo"."delsert_state_740f2e73ba88$properties")
    where key not in ('comment', 'current-snapshot-id', 'format', 'location')
  union all select 'its location'
    from (select max_by(manifest_list, committed_at) as own from "lake"."demo"."customer_totals$snapshots"),
      (select max(manifest_list) as usual from "lake"."demo"."delsert_state_740f2e73ba88$snapshots")
    where regexp_replace(own, '/[^/]+/metadata/[^/]+$') <> regexp_replace(usual, '/[^/]+/metadata/[^/]+$')
      or not regexp_like(own, '-[0-9a-f]{32}/metadata/[^/]+$')
      and strpos(own, '/' || 'customer_totals' || '/metadata/') = 0
) where name not in ('its comment')
having count(*) > 0;

-- Build it anew.
create or replace table "lake"."demo"."customer_totals" as
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, cast(sum(o.cents) as bigint) as spent_cents
from "lake"."demo"."customers" as c
join "lake"."demo"."orders" as o on o.customer_id = c.id
where o.status <> 'returned'
group by c.id;

-- Store the descriptions.
comment on table "lake"."demo"."customer_totals" is 'What each customer has bought and kept.';

-- Clean up.
drop table "lake"."demo"."delsert_state_740f2e73ba88";
