-- delsert snapshot 1
-- node: "test.shop.first_day_comes_first"
-- parents: ["model.shop.customer_totals"]
-- digests: ["137c52e8","1c968825"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'test first_day_comes_first: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select customer_id from "main"."customer_totals" where first_day > last_day
) as dbt_internal_test) as counted
where failures != 0
) where true
; commit;
