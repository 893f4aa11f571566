-- delsert snapshot 1
-- node: "test.shop.accepted_values_orders_status__placed__shipped__returned.6cbf42f106"
-- target: "mysql"
-- parents: ["model.shop.orders"]
-- digests: ["c632721e","a8a90572"]
-- generator: 2
-- config: {"severity":"warn"}
-- test: {"generic":"accepted_values","attached_to":"model.shop.orders","column":"status","fail_calc":"count(*)","warn_if":"!= 0"}
-- queries: [{"runs":"all","quoted":true,"at":[[757,149]],"sum":"530a7669"}]

set names utf8mb4, group_concat_max_len = 1 << 30,
  sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- After a failure each step is `do 0`, even under --force.
prepare verify from 'set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null';
set @ok = row_count() >= 0,
  @problem = if(@@sql_mode like '%NO_BACKSLASH%', 'delsert needs backslash escapes in sql_mode', null);
execute verify;

-- Count the test's failures.
set @verdict = null;
set @sql = if(@ok, 'set @verdict = (select concat(failed, message) from (
select 0 as failed,
  concat(''test accepted_values_orders_status__placed__shipped__returned: failures = '',
  cast(failures as char)) as message
from (select count(*) as failures from (
select status as value_field, count(*) as n_records
from `demo`.`orders`
group by status
having status not in (''placed'', ''shipped'', ''returned'')
) as dbt_internal_test) as counted
where failures != 0
) as checked)', 'do 0');
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @code = 0; prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @ok = @ok and @rows >= 0, @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
execute verify;
-- The first digit is 1 for a failure, and 0 for a warning.
set @problem = if(left(@verdict, 1) <=> '1', substr(@verdict, 2), @problem);
execute verify;
select substr(@verdict, 2) as warning from dual where left(@verdict, 1) = '0';

-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem,
  'accepted_values_orders_status__placed__shipped__returned failed; see the first error'), ',', ';'));
