-- delsert snapshot 1
-- node: "test.shop.positive_orders_cents.172a0de6d0"
-- target: "postgres"
-- parents: ["model.shop.orders"]
-- digests: ["009e014b","d2bd827a"]
-- generator: 2
-- config: {}
-- test: {"generic":"positive","attached_to":"model.shop.orders","column":"cents","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[276,52]],"sum":"8dfaf2ae"}]

do /* positive_orders_cents */ $delsert$
declare
  failed int;
  message text;
begin
  set local datestyle = 'ISO';
  execute $model$
select 1 as failed,
  'test positive_orders_cents: failures = ' || cast(failures as text) as message
from (select count(*) as failures from (
select cents from "public"."orders" where cents <= 0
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
