-- delsert snapshot 1
-- node: "model.shop.typed"
-- relation: "main.typed"
-- materialization: "view"
-- columns: {"a":"DATE","b":"TIMESTAMP","c":"INTEGER","d":"NUMERIC(10,2)","e":"BOOLEAN","f":"TEXT"}
-- digests: ["00806425","067b11f5"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_953a606ebcf0', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'main'), 'create schema if not exists `main`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `main`.`delsert_old_953a606ebcf0`;
drop view if exists `main`.`delsert_new_view_953a606ebcf0`, `main`.`delsert_old_view_953a606ebcf0`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'main' and table_name = 'typed'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @sql = if(@ok, 'create view `main`.`delsert_new_view_953a606ebcf0` as
select cast(a as date) as a, cast(b as datetime(6)) as b, (cast(c as decimal(65, 0)) div 1) as c, cast(d as decimal(10, 2)) as d, (case when lower(e) in (''t'', ''true'', ''y'', ''yes'', ''on'') then true when lower(e) in (''f'', ''false'', ''n'', ''no'', ''off'') then false else cast(e as signed) <> 0 end) as e, cast(f as char) as f
from raw
', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding main.typed would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''main'' and event_object_table = ''typed''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''main'' and referenced_table_name = ''typed'' and table_name <> ''typed''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`main`.`typed`', ' to ', if(@kind = 'view', '`main`.`delsert_old_view_953a606ebcf0`', '`main`.`delsert_old_953a606ebcf0`'), ', ')), '`main`.`delsert_new_view_953a606ebcf0`', ' to ', '`main`.`typed`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `main`.`delsert_old_953a606ebcf0`;
drop view if exists `main`.`delsert_new_view_953a606ebcf0`, `main`.`delsert_old_view_953a606ebcf0`;
do release_lock('delsert_lock_953a606ebcf0');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('typed', ' failed; see the first error')), ',', ';'));
