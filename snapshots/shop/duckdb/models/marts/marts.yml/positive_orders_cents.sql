-- delsert snapshot 1
-- node: "test.shop.positive_orders_cents.499550b291"
-- parents: ["model.shop.orders"]
-- digests: ["d63626b7","29b7c09d"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed,
  'test positive_orders_cents: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select cents from "main"."orders" where cents <= 0
) as dbt_internal_test) as counted
where failures != 0
)), 1)
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 1, -1, error('main_dbt_test__audit.positive_orders_cents' || ': a step failed'))
; commit;
