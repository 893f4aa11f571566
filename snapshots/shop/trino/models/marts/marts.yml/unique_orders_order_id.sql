-- delsert snapshot 1
-- node: "test.shop.unique_orders_order_id.6d9eb1f09e"
-- parents: ["model.shop.orders"]
-- digests: ["9a14b0ad","d6b45cd1"]
-- generator: 2

select if(failed = 1, fail(message), 'warning: ' || message) as warning from (
select 1 as failed,
  'test unique_orders_order_id: failures = ' || cast(failures as varchar) as message
from (select count(*) as failures from (
select order_id as unique_field, count(*) as n_records
from "lake"."demo"."orders"
where order_id is not null
group by order_id
having count(*) > 1
) as dbt_internal_test) as counted
where failures != 0
) as checked where true;
