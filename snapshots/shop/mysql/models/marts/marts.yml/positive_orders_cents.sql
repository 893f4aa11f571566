-- delsert snapshot 1
-- node: "test.shop.positive_orders_cents.172a0de6d0"
-- target: "mysql"
-- parents: ["model.shop.orders"]
-- digests: ["f3308d5e","e1de4b61"]
-- generator: 2
-- config: {}
-- test: {"generic":"positive","attached_to":"model.shop.orders","column":"cents","fail_calc":"count(*)","warn_if":"!= 0","error_if":"!= 0"}
-- queries: [{"runs":"all","at":[[683,50]],"sum":"358c6b03"}]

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
  concat(''test positive_orders_cents: failures = '', cast(failures as char)) as message
from (select count(*) as failures from (
select cents from `demo`.`orders` where cents <= 0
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
  'positive_orders_cents failed; see the first error'), ',', ';'));
