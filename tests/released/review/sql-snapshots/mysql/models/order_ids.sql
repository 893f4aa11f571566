-- delsert snapshot 1
-- node: "model.shop.order_ids"
-- relation: "main.order_ids"
-- materialization: "view"
-- parents: ["model.shop.orders"]
-- columns: {"id":"int"}
-- digests: ["5ecd4dae","d75df154"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_4bdb528afd9e', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'main'), 'create schema if not exists `main`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `main`.`delsert_old_4bdb528afd9e`;
drop view if exists `main`.`delsert_new_view_4bdb528afd9e`, `main`.`delsert_old_view_4bdb528afd9e`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'main' and table_name = 'order_ids'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @sql = if(@ok, 'create view `main`.`delsert_new_view_4bdb528afd9e` as
select id from `main`.`orders`
', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding main.order_ids would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''main'' and event_object_table = ''order_ids''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''main'' and referenced_table_name = ''order_ids'' and table_name <> ''order_ids''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`main`.`order_ids`', ' to ', if(@kind = 'view', '`main`.`delsert_old_view_4bdb528afd9e`', '`main`.`delsert_old_4bdb528afd9e`'), ', ')), '`main`.`delsert_new_view_4bdb528afd9e`', ' to ', '`main`.`order_ids`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `main`.`delsert_old_4bdb528afd9e`;
drop view if exists `main`.`delsert_new_view_4bdb528afd9e`, `main`.`delsert_old_view_4bdb528afd9e`;
do release_lock('delsert_lock_4bdb528afd9e');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('order_ids', ' failed; see the first error')), ',', ';'));
