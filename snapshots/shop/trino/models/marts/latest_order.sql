-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- target: "trino"
-- relation: "demo.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"integer","order_id":"integer","first_seen":"date"}
-- digests: ["5cc87c7a","150248cc"]
-- generator: 2
-- config: {"incremental_strategy":"merge","merge_exclude_columns":["first_seen"],"unique_key":"customer_id"}
-- builds: {"kind":"table","schema":"demo","name":"latest_order"}
-- queries: [{"runs":"all","at":[[450,118]],"sum":"85307969"}]

create schema if not exists "lake"."demo";

-- Trino has neither IF nor variables, so a table notes whether this is a later run.
create or replace table "lake"."demo"."delsert_state_138b9c95898f" as
select count(*) > 0 as stored from "lake".information_schema.tables
    where table_schema = 'demo' and table_name = 'latest_order' and table_type <> 'VIEW';

-- A first run builds the table.
create table if not exists "lake"."demo"."latest_order" as
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "lake"."demo"."orders"
group by customer_id;

-- Stage the batch, which is empty on a first run.
create or replace table "lake"."demo"."delsert_batch_138b9c95898f" as
select * from (
select customer_id, max(order_id) as order_id, min(day) as first_seen
from "lake"."demo"."orders"
group by customer_id
) where (select stored from "lake"."demo"."delsert_state_138b9c95898f");

-- Refuse a batch with other columns than the table. An insert would round or cut a value of another type.
select fail('demo.latest_order does not fit its model: '
  || array_join(array_agg(column_name || fault), ', ')
  || ' (on_schema_change is ignore); alter the table, or use --full-refresh')
from (
  select column_name, case
    when old_type is null then ' is new'
    when new_type is null then ' is no longer selected'
    when old_type <> new_type
      and (old_type, new_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
      then ' has another type' end as fault
  from (select column_name, data_type as old_type from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'latest_order')
  full join (select column_name, data_type as new_type from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f') using (column_name))
where fault is not null
  and (select stored from "lake"."demo"."delsert_state_138b9c95898f")
having count(*) > 0;

-- Refuse to leave a key that holds a NULL with fewer rows.
select fail(message) from (
select 'demo.latest_order: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct' as message
where case when exists (select 1 from "lake"."demo"."delsert_batch_138b9c95898f"
  where "customer_id" is null) then exists (select 1 from (
    select "customer_id" as key_1, 1 as is_old
    from "lake"."demo"."latest_order" as DBT_INTERNAL_DEST where ("customer_id" is null)
    union all select "customer_id" as key_1, 0
    from "lake"."demo"."delsert_batch_138b9c95898f" where "customer_id" is null
  ) as null_keys group by key_1
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
);

-- Refuse a batch with several rows for one stored key.
select fail(message) from (
select 'demo.latest_order: the batch has several rows for one stored key, '
  || 'so a merge cannot choose; ' || 'use delete+insert' as message
where exists (select 1 from "lake"."demo"."delsert_batch_138b9c95898f"
  group by "customer_id" having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by "customer_id") as delsert_copies
    from "lake"."demo"."delsert_batch_138b9c95898f") as DBT_INTERNAL_SOURCE
  join "lake"."demo"."latest_order" as DBT_INTERNAL_DEST
    on DBT_INTERNAL_DEST."customer_id" is not distinct from DBT_INTERNAL_SOURCE."customer_id"
  where delsert_copies > 1)
);

-- Update the rows whose keys the batch has, and insert the rest. A union gives the batch the stored types.
merge into "lake"."demo"."latest_order" as DBT_INTERNAL_DEST
using (
    select "customer_id", "order_id", "first_seen"
    from "lake"."demo"."latest_order" where false
    union all select "customer_id", "order_id", "first_seen"
    from "lake"."demo"."delsert_batch_138b9c95898f") as DBT_INTERNAL_SOURCE
on json_format(cast(array[cast(DBT_INTERNAL_DEST."customer_id" as varchar)] as json))
  = json_format(cast(array[cast(DBT_INTERNAL_SOURCE."customer_id" as varchar)] as json))
when matched then update set
  "customer_id" = DBT_INTERNAL_SOURCE."customer_id",
  "order_id" = DBT_INTERNAL_SOURCE."order_id"
when not matched then
  insert ("customer_id", "order_id", "first_seen")
  values (DBT_INTERNAL_SOURCE."customer_id", DBT_INTERNAL_SOURCE."order_id",
    DBT_INTERNAL_SOURCE."first_seen");

-- Clean up.
drop table "lake"."demo"."delsert_batch_138b9c95898f";
drop table "lake"."demo"."delsert_state_138b9c95898f";
