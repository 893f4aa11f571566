-- delsert snapshot 1
-- node: "test.shop.accepted_values_orders_status__placed__shipped__returned.6cbf42f106"
-- target: "postgres"
-- parents: ["model.shop.orders"]
-- digests: ["f06aeb1c","e9cff947"]
-- generator: 2
-- config: {"severity":"warn"}
-- test: {"generic":"accepted_values","attached_to":"model.shop.orders","column":"status","fail_calc":"count(*)","warn_if":"!= 0"}
-- queries: [{"runs":"all","at":[[348,145]],"sum":"f1d44d23"}]

do /* accepted_values_orders_status__placed__shipped__returned */ $delsert$
declare
  failed int;
  message text;
begin
  set local datestyle = 'ISO';
  execute $model$
select 0 as failed,
  'test accepted_values_orders_status__placed__shipped__returned: failures = '
  || cast(failures as text) as message
from (select count(*) as failures from (
select status as value_field, count(*) as n_records
from "public"."orders"
group by status
having status not in ('placed', 'shipped', 'returned')
) as dbt_internal_test) as counted
where failures != 0
$model$ into failed, message;
  if failed = 1 then
    raise exception '%', message;
  elsif failed = 0 then
    raise warning '%', message;
  end if;
exception when others or query_canceled then
  raise warning 'models/marts/marts.yml failed';
  raise;
end $delsert$;
