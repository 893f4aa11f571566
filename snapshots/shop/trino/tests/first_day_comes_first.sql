-- delsert snapshot 1
-- node: "test.shop.first_day_comes_first"
-- target: "trino"
-- parents: ["model.shop.customer_totals"]
-- digests: ["628b4158","6f4fd7a5"]
-- generator: 2
-- config: {}
-- test: {"fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[203,82]],"sum":"733d19e6"}]

-- Count the test's failures.
select fail(message) from (
select 1 as failed,
  'test first_day_comes_first: failures = ' || cast(failures as varchar) as message
from (select count(*) as failures from (
select customer_id from "lake"."demo"."customer_totals" where first_day > last_day
) as dbt_internal_test) as counted
where failures != 0
);
