-- delsert snapshot 1
-- node: "test.shop.accepted_values_orders_status__placed__shipped__returned.7efc4d51d7"
-- parents: ["model.shop.orders"]
-- digests: ["f083ed6f","b38b8686"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; prepare delsert_step as select error('a step failed')
; prepare delsert_step as select if(failed = 1, error(message), 'warning: ' || message) as warning from (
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
) where true
; execute delsert_step
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 0, -1, error('main_dbt_test__audit.accepted_values_orders_status__placed__shipped__returned' || ': a step failed'))
; commit;
