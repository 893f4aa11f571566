-- delsert snapshot 1
-- node: "test.shop.first_day_comes_first"
-- target: "trino"
-- parents: ["model.shop.customer_totals"]
-- digests: ["628b4158","17e73f8a"]
-- generator: 2
-- config: {}
-- test: {"fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[233,82]],"sum":"733d19e6"}]

-- Run the test. It gives a row only if something is wrong.
select fail(message) from (
select 1 as failed,
  'test first_day_comes_first: failures = ' || cast(failures as varchar) as message
from (select count(*) as failures from (
select customer_id from "lake"."demo"."customer_totals" where first_day > last_day
) as dbt_internal_test) as counted
where failures != 0
);
