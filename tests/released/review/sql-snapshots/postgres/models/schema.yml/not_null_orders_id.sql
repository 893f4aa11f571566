-- delsert snapshot 1
-- node: "test.shop.not_null_orders_id.3ec4ffd226"
-- parents: ["model.shop.orders"]
-- digests: ["b5ee7e2c","41c5d981"]

do $delsert$
declare
  failed int; message text;
begin
  execute $model$
select case when failures >5 then 1 else 0 end as failed, 'test not_null_orders_id: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select id
from "main"."orders"
where id is null
) as dbt_internal_test) as counted
where failures >5 or failures != 0
$model$ into failed, message;
  if failed = 1 then raise exception '%', message; elsif failed = 0 then raise warning '%', message; end if;
end $delsert$;
