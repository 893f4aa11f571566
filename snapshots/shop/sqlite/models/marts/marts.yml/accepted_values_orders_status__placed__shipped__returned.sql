-- delsert snapshot 1
-- node: "test.shop.accepted_values_orders_status__placed__shipped__returned.6cbf42f106"
-- target: "sqlite"
-- parents: ["model.shop.orders"]
-- digests: ["f083ed6f","4a6fe1ea"]
-- generator: 2
-- config: {"severity":"warn"}
-- test: {"generic":"accepted_values","attached_to":"model.shop.orders","column":"status","fail_calc":"count(*)","warn_if":"!= 0"}
-- queries: [{"runs":"all","at":[[307,143]],"sum":"be824dac"}]

begin;
-- Count the test's failures.
select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
select 0 as failed,
  'test accepted_values_orders_status__placed__shipped__returned: failures = '
  || cast(failures as text) as message
from (select count(*) as failures from (
select status as value_field, count(*) as n_records
from "main"."orders"
group by status
having status not in ('placed', 'shipped', 'returned')
) as dbt_internal_test) as counted
where failures != 0
);
rollback;
