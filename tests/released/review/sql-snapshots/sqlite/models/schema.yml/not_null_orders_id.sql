-- delsert snapshot 1
-- node: "test.shop.not_null_orders_id.3ec4ffd226"
-- parents: ["model.shop.orders"]
-- digests: ["b5ee7e2c","8bd2b745"]

-- With its semicolons in front, this is one input to the client: after an error, COMMIT is never reached.
begin immediate
; select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
select case when failures >5 then 1 else 0 end as failed, 'test not_null_orders_id: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select id
from "main"."orders"
where id is null
) as dbt_internal_test) as counted
where failures >5 or failures != 0
) where true
; commit;
