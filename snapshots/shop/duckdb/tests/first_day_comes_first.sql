-- delsert snapshot 1
-- node: "test.shop.first_day_comes_first"
-- parents: ["model.shop.customer_totals"]
-- digests: ["137c52e8","581f2024"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed,
  'test first_day_comes_first: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select customer_id from "main"."customer_totals" where first_day > last_day
) as dbt_internal_test) as counted
where failures != 0
)), 1)
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 1, -1, error('main_dbt_test__audit.first_day_comes_first' || ': a step failed'))
; commit;
