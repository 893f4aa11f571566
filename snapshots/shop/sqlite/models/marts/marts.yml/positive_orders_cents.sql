-- delsert snapshot 1
-- node: "test.shop.positive_orders_cents.499550b291"
-- parents: ["model.shop.orders"]
-- digests: ["d63626b7","1c968825"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; select json_extract('{}', '! ' || message) from (
select 1 as failed, 'test positive_orders_cents: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select cents from "main"."orders" where cents <= 0
) as dbt_internal_test) as counted
where failures != 0
) where true
; commit;
