-- delsert snapshot 1
-- node: "test.shop.unique_orders_order_id.6d9eb1f09e"
-- parents: ["model.shop.orders"]
-- digests: ["9f034ef1","88d1c4b7"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed,
  'test unique_orders_order_id: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select order_id as unique_field, count(*) as n_records
from "main"."orders"
where order_id is not null
group by order_id
having count(*) > 1
) as dbt_internal_test) as counted
where failures != 0
)), 1)
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 1, -1, error('main_dbt_test__audit.unique_orders_order_id' || ': a step failed'))
; commit;
