-- delsert snapshot 1
-- node: "test.shop.not_null_orders_id.3ec4ffd226"
-- parents: ["model.shop.orders"]
-- digests: ["98287470","cf32a905"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @verdict = null;
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok, 'set @verdict = (select concat(failed, message) from (
select case when failures >5 then 1 else 0 end as failed, concat(''test not_null_orders_id: failures = '', cast(failures as char)) as message
from (select count(*) as failures from (
select id
from `main`.`orders`
where id is null
) as dbt_internal_test) as counted
where failures >5 or failures != 0
) as checked)', 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count; get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null;
set @problem = if(left(@verdict, 1) <=> '1', substr(@verdict, 2), @problem);
set @ok = @ok and @problem is null;
select substr(@verdict, 2) as warning from dual where left(@verdict, 1) = '0';
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('not_null_orders_id', ' failed; see the first error')), ',', ';'));
