-- delsert snapshot 1
-- node: "test.shop.unique_orders_order_id.fed79b3a6e"
-- target: "postgres"
-- parents: ["model.shop.orders"]
-- digests: ["9afcbd98","051eb925"]
-- generator: 2
-- config: {}
-- test: {"generic":"unique","attached_to":"model.shop.orders","column":"order_id","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[278,142]],"sum":"43d2d9ce"}]

do /* unique_orders_order_id */ $delsert$
declare
  failed int;
  message text;
begin
  set local datestyle = 'ISO';
  execute $model$
select 1 as failed,
  'test unique_orders_order_id: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select order_id as unique_field, count(*) as n_records
from "public"."orders"
where order_id is not null
group by order_id
having count(*) > 1
) as dbt_internal_test) as counted
where failures != 0
$model$ into failed, message;
  if failed = 1 then
    raise exception '%', message;
  end if;
exception when others or query_canceled then
  raise warning 'models/marts/marts.yml failed';
  raise;
end $delsert$;
