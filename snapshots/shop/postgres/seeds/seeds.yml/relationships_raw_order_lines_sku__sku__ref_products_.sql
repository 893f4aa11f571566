-- delsert snapshot 1
-- node: "test.shop.relationships_raw_order_lines_sku__sku__ref_products_.492f29e51a"
-- target: "postgres"
-- parents: ["seed.shop.products","seed.shop.raw_order_lines"]
-- digests: ["cf9bb37b","4731acda"]
-- generator: 2
-- config: {}
-- test: {"generic":"relationships","attached_to":"seed.shop.raw_order_lines","column":"sku","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[342,273]],"sum":"3f3b5922"}]

do /* relationships_raw_order_lines_sku__sku__ref_products_ */ $delsert$
declare
  failed int;
  message text;
begin
  set local datestyle = 'ISO';
  execute $model$
select 1 as failed,
  'test relationships_raw_order_lines_sku__sku__ref_products_: failures = '
  || cast(failures as text) as message
from (select count(*) as failures from (
select child.from_field
from (select sku as from_field
  from "public"."raw_order_lines") as child
left join (select sku as to_field
  from "public"."products") as parent
  on parent.to_field = child.from_field
where child.from_field is not null and parent.to_field is null
) as dbt_internal_test) as counted
where failures != 0
$model$ into failed, message;
  if failed = 1 then
    raise exception '%', message;
  end if;
exception when others or query_canceled then
  raise warning 'seeds/seeds.yml failed';
  raise;
end $delsert$;
