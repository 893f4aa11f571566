-- delsert snapshot 1
-- node: "test.shop.positive_orders_cents.172a0de6d0"
-- target: "duckdb"
-- parents: ["model.shop.orders"]
-- digests: ["d63626b7","1111fa0f"]
-- generator: 2
-- config: {}
-- test: {"generic":"positive","attached_to":"model.shop.orders","column":"cents","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[201,50]],"sum":"975c9754"}]

-- Count the test's failures.
select error(message) from (
select 1 as failed,
  'test positive_orders_cents: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select cents from "main"."orders" where cents <= 0
) as dbt_internal_test) as counted
where failures != 0
);
