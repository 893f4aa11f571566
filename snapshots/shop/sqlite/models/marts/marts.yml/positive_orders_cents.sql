-- delsert snapshot 1
-- node: "test.shop.positive_orders_cents.172a0de6d0"
-- target: "sqlite"
-- parents: ["model.shop.orders"]
-- digests: ["d63626b7","4a6fe1ea"]
-- generator: 2
-- config: {}
-- test: {"generic":"positive","attached_to":"model.shop.orders","column":"cents","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[270,50]],"sum":"975c9754"}]

begin;
-- Count the test's failures.
select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
select 1 as failed,
  'test positive_orders_cents: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select cents from "main"."orders" where cents <= 0
) as dbt_internal_test) as counted
where failures != 0
);
rollback;
