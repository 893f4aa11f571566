-- delsert snapshot 1
-- node: "model.shop.wide"
-- relation: "released.wide"
-- materialization: "view"
-- parents: ["model.shop.totals"]
-- columns: {"n":"integer","code_1":null}
-- digests: ["44e70018","7a73b490"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_e0d781c7495c', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `released`.`delsert_old_e0d781c7495c`;
drop view if exists `released`.`delsert_new_view_e0d781c7495c`, `released`.`delsert_old_view_e0d781c7495c`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'wide'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed, ''wide: the answer to a query has changed since the compile; probe again and recompile'' as message
from (select 1 as one) as one where not ((select coalesce(all_rows, '''') from (select group_concat(line order by cast(line as binary) separator '', '') as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from `released`.`raw` where id = 1
)
select concat(''['', coalesce(concat(''"'', replace(replace(replace(replace(replace(replace(cast(c1 as char), ''%'', ''%25''), ''"'', ''%22''), ''\\\\'', ''%5C''), ''
'', ''%0A''), ''\\r'', ''%0D''), ''	'', ''%09''), ''"''), ''null''), '']'') as line, case when c1 is not null then cast(json_type(json_extract(json_array(c1), ''$[0]'')) as char) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) <=> ''["code 1"]'' and (charset((select coalesce(all_rows, '''') from (select group_concat(line order by cast(line as binary) separator '', '') as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from `released`.`raw` where id = 1
)
select concat(''['', coalesce(concat(''"'', replace(replace(replace(replace(replace(replace(cast(c1 as char), ''%'', ''%25''), ''"'', ''%22''), ''\\\\'', ''%5C''), ''
'', ''%0A''), ''\\r'', ''%0D''), ''	'', ''%09''), ''"''), ''null''), '']'') as line, case when c1 is not null then cast(json_type(json_extract(json_array(c1), ''$[0]'')) as char) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer)) = ''binary'' or cast(convert((select coalesce(all_rows, '''') from (select group_concat(line order by cast(line as binary) separator '', '') as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from `released`.`raw` where id = 1
)
select concat(''['', coalesce(concat(''"'', replace(replace(replace(replace(replace(replace(cast(c1 as char), ''%'', ''%25''), ''"'', ''%22''), ''\\\\'', ''%5C''), ''
'', ''%0A''), ''\\r'', ''%0D''), ''	'', ''%09''), ''"''), ''null''), '']'') as line, case when c1 is not null then cast(json_type(json_extract(json_array(c1), ''$[0]'')) as char) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) using utf8mb4) as binary) <=> cast(convert(''["code 1"]'' using utf8mb4) as binary)))
) as checked)', 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count; get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'create view `released`.`delsert_new_view_e0d781c7495c` as
select n

  
    , ''code 1'' as code_1
  

from `released`.`totals`
', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding released.wide would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''released'' and event_object_table = ''wide''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''released'' and referenced_table_name = ''wide'' and table_name <> ''wide''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`released`.`wide`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_e0d781c7495c`', '`released`.`delsert_old_e0d781c7495c`'), ', ')), '`released`.`delsert_new_view_e0d781c7495c`', ' to ', '`released`.`wide`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `released`.`delsert_old_e0d781c7495c`;
drop view if exists `released`.`delsert_new_view_e0d781c7495c`, `released`.`delsert_old_view_e0d781c7495c`;
do release_lock('delsert_lock_e0d781c7495c');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('wide', ' failed; see the first error')), ',', ';'));
