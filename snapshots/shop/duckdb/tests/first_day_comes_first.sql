-- delsert snapshot 1
-- node: "test.shop.first_day_comes_first"
-- target: "duckdb"
-- parents: ["model.shop.customer_totals"]
-- digests: ["137c52e8","1111fa0f"]
-- generator: 2
-- config: {}
-- test: {"fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[201,75]],"sum":"4c8afd5d"}]

-- Count the test's failures.
select error(message) from (
select 1 as failed,
  'test first_day_comes_first: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select customer_id from "main"."customer_totals" where first_day > last_day
) as dbt_internal_test) as counted
where failures != 0
);
