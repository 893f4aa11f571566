-- delsert snapshot 1
-- node: "test.shop.relationships_raw_order_lines_sku__sku__ref_products_.492f29e51a"
-- target: "duckdb"
-- parents: ["seed.shop.products","seed.shop.raw_order_lines"]
-- digests: ["be0a227c","1111fa0f"]
-- generator: 2
-- config: {}
-- test: {"generic":"relationships","attached_to":"seed.shop.raw_order_lines","column":"sku","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[235,269]],"sum":"26809cb2"}]

-- Count the test's failures.
select error(message) from (
select 1 as failed,
  'test relationships_raw_order_lines_sku__sku__ref_products_: failures = '
  || cast(failures as text) as message
from (select count(*) as failures from (
select child.from_field
from (select sku as from_field
  from "main"."raw_order_lines") as child
left join (select sku as to_field
  from "main"."products") as parent
  on parent.to_field = child.from_field
where child.from_field is not null and parent.to_field is null
) as dbt_internal_test) as counted
where failures != 0
);
