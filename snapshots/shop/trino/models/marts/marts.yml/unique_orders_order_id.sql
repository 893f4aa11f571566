-- delsert snapshot 1
-- node: "test.shop.unique_orders_order_id.fed79b3a6e"
-- target: "trino"
-- parents: ["model.shop.orders"]
-- digests: ["9a14b0ad","17e73f8a"]
-- generator: 2
-- config: {}
-- test: {"generic":"unique","attached_to":"model.shop.orders","column":"order_id","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[234,147]],"sum":"024af86b"}]

-- Run the test. It gives a row only if something is wrong.
select fail(message) from (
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
);
