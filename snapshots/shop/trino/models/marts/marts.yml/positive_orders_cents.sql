-- delsert snapshot 1
-- node: "test.shop.positive_orders_cents.172a0de6d0"
-- target: "trino"
-- parents: ["model.shop.orders"]
-- digests: ["abc1cf39","6f4fd7a5"]
-- generator: 2
-- config: {}
-- test: {"generic":"positive","attached_to":"model.shop.orders","column":"cents","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[203,57]],"sum":"079adea9"}]

-- Count the test's failures.
select fail(message) from (
select 1 as failed,
  'test positive_orders_cents: failures = ' || cast(failures as varchar) as message
from (select count(*) as failures from (
select cents from "lake"."demo"."orders" where cents <= 0
) as dbt_internal_test) as counted
where failures != 0
);
