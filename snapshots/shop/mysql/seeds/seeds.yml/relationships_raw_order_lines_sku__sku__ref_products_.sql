-- delsert snapshot 1
-- node: "test.shop.relationships_raw_order_lines_sku__sku__ref_products_.492f29e51a"
-- target: "mysql"
-- parents: ["seed.shop.products","seed.shop.raw_order_lines"]
-- digests: ["7b3d2afd","510ba0f7"]
-- generator: 2
-- config: {}
-- test: {"generic":"relationships","attached_to":"seed.shop.raw_order_lines","column":"sku","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[717,269]],"sum":"aedaada8"}]

set names utf8mb4, group_concat_max_len = 1 << 30,
  sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- After a failure each step is `do 0`, even under --force.
prepare verify from 'set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null';
set @ok = row_count() >= 0,
  @problem = if(@@sql_mode like '%NO_BACKSLASH%', 'delsert needs backslash escapes in sql_mode', null);
execute verify;

-- Count the test's failures.
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed,
  concat(''test relationships_raw_order_lines_sku__sku__ref_products_: failures = '',
  cast(failures as char)) as message
from (select count(*) as failures from (
select child.from_field
from (select sku as from_field
  from `demo`.`raw_order_lines`) as child
left join (select sku as to_field
  from `demo`.`products`) as parent
  on parent.to_field = child.from_field
where child.from_field is not null and parent.to_field is null
) as dbt_internal_test) as counted
where failures != 0
) as checked)', 'do 0');
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @code = 0; prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @ok = @ok and @rows >= 0, @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
execute verify;

-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem,
  'relationships_raw_order_lines_sku__sku__ref_products_ failed; see the first error'), ',', ';'));
