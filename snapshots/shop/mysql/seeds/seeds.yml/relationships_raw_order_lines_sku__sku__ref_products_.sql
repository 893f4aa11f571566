-- delsert snapshot 1
-- node: "test.shop.relationships_raw_order_lines_sku__sku__ref_products_.839fae6601"
-- parents: ["seed.shop.products","seed.shop.raw_order_lines"]
-- digests: ["7b3d2afd","0d11e839"]
-- generator: 2

set names utf8mb4;
set session group_concat_max_len = 1073741824,
  sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed,
  concat(''test relationships_raw_order_lines_sku__sku__ref_products_: failures = ''
 , cast(failures as char)) as message
from (select count(*) as failures from (
select child.from_field
from (select sku as from_field from `demo`.`raw_order_lines`) as child
left join (select sku as to_field from `demo`.`products`) as parent on parent.to_field = child.from_field
where child.from_field is not null and parent.to_field is null
) as dbt_internal_test) as counted
where failures != 0
) as checked)', 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('relationships_raw_order_lines_sku__sku__ref_products_', ' failed; see the first error')), ',',
  ';'));
