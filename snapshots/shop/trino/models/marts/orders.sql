-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "demo.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"integer","customer_id":"integer","day":"DATE","status":"varchar","cents":null}
-- digests: ["c0b0d13b","dddf9f82"]
-- generator: 2

create schema if not exists "lake"."demo";
create or replace table "lake"."demo"."delsert_state_da2f7fd25744" as
select coalesce((select if(table_type = 'VIEW', 'view', 'table') from "lake".information_schema.tables where table_schema = 'demo' and table_name = 'orders'), '') = 'table' as stored;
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
) as batch where (select stored from "lake"."demo"."delsert_state_da2f7fd25744");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.orders does not fit its model: ' || array_join(array_agg(name), ', ')
  || ' (on_schema_change is fail); alter the table, or use --full-refresh' as message
from (
  select case when b.col_name is null then a.col_name || ' is no longer selected'
    else a.col_name || ' has another type' end as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'orders') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_da2f7fd25744') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
    or a.col_type <> b.col_type and (a.col_type, b.col_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))
  union all
  select a.col_name || ' is new' as name
  from (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'delsert_batch_da2f7fd25744') as a
  left join (select column_name as col_name, data_type as col_type, ordinal_position as col_position from "lake".information_schema.columns where table_schema = 'demo' and table_name = 'orders') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
) as checked where (select stored from "lake"."demo"."delsert_state_da2f7fd25744");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.orders: a key holding NULL has more stored rows than the batch brings; '
  || 'set meta.delsert.null_keys to match or distinct' as message
where case when exists (select 1 from "lake"."demo"."delsert_batch_da2f7fd25744"
  where "order_id" is null) then exists (select 1 from (
    select "order_id" as key_1, 1 as is_old
    from "lake"."demo"."orders" as DBT_INTERNAL_DEST where ("order_id" is null)
    union all select "order_id" as key_1, 0
    from "lake"."demo"."delsert_batch_da2f7fd25744" where "order_id" is null
  ) as null_keys group by key_1
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) as checked where (select stored from "lake"."demo"."delsert_state_da2f7fd25744");
select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed, 'demo.orders' || ': a stored row has no key, and the batch would replace it by another;'
  || ' set meta.delsert.null_keys to match or distinct' as message
from (select "order_id", "customer_id", "day", "status", "cents" from "lake"."demo"."orders" as DBT_INTERNAL_DEST
  where "order_id" is null and exists (select 1 from "lake"."demo"."delsert_batch_da2f7fd25744" where "order_id" is null)
  except all select "order_id", "customer_id", "day", "status", "cents" from "lake"."demo"."delsert_batch_da2f7fd25744" where "order_id" is null) limit 1
) as checked where (select stored from "lake"."demo"."delsert_state_da2f7fd25744");
-- One MERGE is one Iceberg snapshot. Each distinct key deletes; the batch's rows never match, so they insert.
-- Keys are compared as JSON text, which matches NULL with NULL and can still be hashed.
merge into "lake"."demo"."orders" as DBT_INTERNAL_DEST
using (
  select distinct json_format(cast(array[cast("order_id" as varchar)] as json)) as delsert_key, null, null, null, null, null from (
    select "order_id", "customer_id", "day", "status", "cents" from "lake"."demo"."orders" where false
    union all select "order_id", "customer_id", "day", "status", "cents" from "lake"."demo"."delsert_batch_da2f7fd25744")
  union all
  select null, "order_id", "customer_id", "day", "status", "cents" from "lake"."demo"."delsert_batch_da2f7fd25744"
) as source (delsert_key, delsert_1, delsert_2, delsert_3, delsert_4, delsert_5)
on delsert_key = json_format(cast(array[cast("order_id" as varchar)] as json))
when matched then delete
when not matched and delsert_key is null then insert ("order_id", "customer_id", "day", "status", "cents")
  values (delsert_1, delsert_2, delsert_3, delsert_4, delsert_5);
drop table "lake"."demo"."delsert_batch_da2f7fd25744";
drop table "lake"."demo"."delsert_state_da2f7fd25744";
