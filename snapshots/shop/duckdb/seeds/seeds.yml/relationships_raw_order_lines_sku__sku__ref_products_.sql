-- delsert snapshot 1
-- node: "test.shop.relationships_raw_order_lines_sku__sku__ref_products_.839fae6601"
-- parents: ["seed.shop.products","seed.shop.raw_order_lines"]
-- digests: ["be0a227c","c030f63c"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed,
  'test relationships_raw_order_lines_sku__sku__ref_products_: failures = '
  || cast(failures as text) as message
from (select count(*) as failures from (
select child.from_field
from (select sku as from_field from "main"."raw_order_lines") as child
left join (select sku as to_field from "main"."products") as parent on parent.to_field = child.from_field
where child.from_field is not null and parent.to_field is null
) as dbt_internal_test) as counted
where failures != 0
)), 1)
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 1, -1, error('main_dbt_test__audit.relationships_raw_order_lines_sku__sku__ref_products_' || ': a step failed'))
; commit;
