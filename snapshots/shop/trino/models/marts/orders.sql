-- delsert snapshot 1
-- node: "model.shop.orders"
-- target: "trino"
-- relation: "demo.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"integer","customer_id":"integer","day":"date","status":"varchar","cents":"bigint"}
-- digests: ["c0b0d13b","72e1521b"]
-- generator: 2
-- config: {"unique_key":"order_id"}
-- builds: {"kind":"table","schema":"demo","name":"orders"}
-- queries: [{"runs":"first","at":[[438,485]],"sum":"ac29b5a1"},{"runs":"later","at":[[1063,595]],"sum":"7577dc81"}]

create schema if not exists "lake"."demo";

-- Trino has neither IF nor variables, so a table notes whether this is a later run.
create or replace table "lake"."demo"."delsert_state_da2f7fd25744" as
select count(*) > 0 as stored from "lake".information_schema.tables
    where table_schema = 'demo' and table_name = 'orders' and table_type <> 'VIEW';

-- A first run builds the table.
create table if not exists "lake"."demo"."orders" as
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "lake"."demo"."raw_order_lines" as l
join "lake"."demo"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, cast(cast(o.ordered_at as timestamp(6)) as date) as day, o.status, a.cents
from "lake"."demo"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id;

-- Stage the batch, which is empty on a first run.
create or replace table "lake"."demo"."delsert_batch_da2f7fd25744" as
select * from (
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from "lake"."demo"."raw_order_lines" as l
join "lake"."demo"."products" as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, cast(cast(o.ordered_at as timestamp(6)) as date) as day, o.status, a.cents
from "lake"."demo"."raw_orders" as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
where o.ordered_at >= (select date_add('day', 0, cast(max(day) as timestamp(6))) from "lake"."demo"."orders")
) where (select stored from "lake"."demo"."delsert_state_da2f7fd25744");

-- Refuse a batch with other columns than the table. An insert would round or cut a value of another type.
select fail('demo.orders does not fit its model: '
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
    where table_schema = 'demo' and table_name = 'orders')
  full join (select column_name, data_type as new_type from "lake".information_schema.columns
    where table_schema = 'demo' and table_name = 'delsert_batch_da2f7fd25744') using (column_name))
where fault is not null
  and (select stored from "lake"."demo"."delsert_state_da2f7fd25744")
having count(*) > 0;

-- Refuse to replace a row that has no key by anything but its own copy.
select fail('demo.orders: a stored row has no key, '
  || 'and the batch would replace it by another; set meta.delsert.null_keys to match or distinct')
from (
  select "order_id", "customer_id", "day", "status", "cents"
  from "lake"."demo"."orders" as DBT_INTERNAL_DEST where "order_id" is null
    and exists (select 1 from "lake"."demo"."delsert_batch_da2f7fd25744"
      where "order_id" is null)
  except all
  select "order_id", "customer_id", "day", "status", "cents"
  from "lake"."demo"."delsert_batch_da2f7fd25744" where "order_id" is null);

-- Delete and insert in one Iceberg commit: each key of the batch deletes, and its rows never match, so they insert.
-- Keys take the stored types by a union, and compare as JSON text, which matches NULL with NULL and can be hashed.
merge into "lake"."demo"."orders" as DBT_INTERNAL_DEST
using (
  select distinct json_format(cast(array[cast("order_id" as varchar)] as json)),
    null, null, null, null, null
  from (
    select "order_id", "customer_id", "day", "status", "cents"
    from "lake"."demo"."orders" where false
    union all select "order_id", "customer_id", "day", "status", "cents"
    from "lake"."demo"."delsert_batch_da2f7fd25744")
  union all
  select null, "order_id", "customer_id", "day", "status", "cents"
  from "lake"."demo"."delsert_batch_da2f7fd25744"
) as source (delsert_key, delsert_1, delsert_2, delsert_3, delsert_4, delsert_5)
on delsert_key = json_format(cast(array[cast("order_id" as varchar)] as json))
when matched then delete
when not matched and delsert_key is null then
  insert ("order_id", "customer_id", "day", "status", "cents")
  values (delsert_1, delsert_2, delsert_3, delsert_4, delsert_5);

-- Clean up.
drop table "lake"."demo"."delsert_batch_da2f7fd25744";
drop table "lake"."demo"."delsert_state_da2f7fd25744";
