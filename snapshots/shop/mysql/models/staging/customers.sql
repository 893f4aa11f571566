-- delsert snapshot 1
-- node: "model.shop.customers"
-- relation: "demo.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"int","name":"longtext"}
-- digests: ["6f9dc4f9","4f817dc1"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_0deca0a50d62', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `demo`.`delsert_old_0deca0a50d62`;
drop view if exists `demo`.`delsert_new_view_0deca0a50d62`, `demo`.`delsert_old_view_0deca0a50d62`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'demo' and table_name = 'customers'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed, ''customers: the columns of demo.raw_customers have changed since the compile; probe again and recompile'' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when lower(a.col_name) in (''id'', ''name'', ''email'') then 1 end) <> 3
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''demo'' and table_name = ''raw_customers'') as a)
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'create view `demo`.`delsert_new_view_0deca0a50d62` as
-- Everything but the e-mail address.
select id, name
from `demo`.`raw_customers`
', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding demo.customers would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''demo'' and event_object_table = ''customers''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''demo'' and referenced_table_name = ''customers'' and table_name <> ''customers''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`demo`.`customers`', ' to ', if(@kind = 'view', '`demo`.`delsert_old_view_0deca0a50d62`', '`demo`.`delsert_old_0deca0a50d62`'), ', ')), '`demo`.`delsert_new_view_0deca0a50d62`', ' to ', '`demo`.`customers`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `demo`.`delsert_old_0deca0a50d62`;
drop view if exists `demo`.`delsert_new_view_0deca0a50d62`, `demo`.`delsert_old_view_0deca0a50d62`;
do release_lock('delsert_lock_0deca0a50d62');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('customers', ' failed; see the first error')), ',', ';'));
