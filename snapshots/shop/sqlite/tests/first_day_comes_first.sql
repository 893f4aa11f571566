-- delsert snapshot 1
-- node: "test.shop.first_day_comes_first"
-- target: "sqlite"
-- parents: ["model.shop.customer_totals"]
-- digests: ["137c52e8","4a6fe1ea"]
-- generator: 2
-- config: {}
-- test: {"fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[270,75]],"sum":"4c8afd5d"}]

begin;
-- Count the test's failures.
select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
select 1 as failed,
  'test first_day_comes_first: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select customer_id from "main"."customer_totals" where first_day > last_day
) as dbt_internal_test) as counted
where failures != 0
);
rollback;
