-- delsert snapshot 1
-- node: "model.shop.events"
-- relation: "released.events"
-- materialization: "incremental"
-- strategy: "append"
-- parents: ["model.shop.active_kinds"]
-- columns: {"id":"int","active":"boolean"}
-- digests: ["258923ac","c7dbf640"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set @model = '
with __dbt__cte__active_kinds as (
select * from `released`.`kinds` where active
)
select id, active from __dbt__cte__active_kinds
';
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_28980323f40f', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop temporary table if exists `released`.`delsert_fit_28980323f40f`;
drop table if exists `released`.`delsert_new_28980323f40f`, `released`.`delsert_old_28980323f40f`, `released`.`delsert_batch_28980323f40f`;
drop view if exists `released`.`delsert_old_view_28980323f40f`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'events'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = @model;
set @sql = if(@ok and @kind <> 'table', concat('create table `released`.`delsert_new_28980323f40f`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('insert into `released`.`delsert_new_28980323f40f`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('rename table ', if(@kind = '', '', concat('`released`.`events`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_28980323f40f`', '`released`.`delsert_old_28980323f40f`'), ', ')), '`released`.`delsert_new_28980323f40f`', ' to ', '`released`.`events`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @query = @model;
set @sql = if(@ok and @kind = 'table', concat('create table `released`.`delsert_batch_28980323f40f`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`delsert_batch_28980323f40f`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''released.events is a table of '', names, '' and not of InnoDB, so a failure could not be undone'') as message
from (select group_concat(name separator '', '') as names from (
  select engine as name from information_schema.tables where table_schema = ''released'' and table_name = ''events'' and engine <> ''InnoDB''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''released.events does not fit its model: '', names, '' (on_schema_change is ignore); alter the table, or use --full-refresh'') as message
from (select group_concat(name separator '', '') as names from (
  select concat(a.col_name, '' is no longer selected'') as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''events'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_batch_28980323f40f'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @changes = concat_ws(', ',
  (select group_concat('modify ', concat('`', replace(t.column_name, '`', '``'), '`'), ' ', case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end, coalesce(concat(' collate ', t.collation_name), ''), if(t.is_nullable = 'NO', ' not null', ''), ' comment ', quote(t.column_comment),
    coalesce(concat(' default ', if(version() like '%MariaDB%', t.column_default, quote(t.column_default))), '') separator ', ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'events') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_28980323f40f') as b on lower(b.column_name) = lower(t.column_name)
  where t.extra = '' and t.column_type <> case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end));
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `released`.`events` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- Values of another type are tried in a copy of the stored columns first: none may change.
set @retyped = (select group_concat(concat('t.', concat('`', replace(t.column_name, '`', '``'), '`'), ' as t', t.ordinal_position, ', b.', concat('`', replace(b.column_name, '`', '``'), '`'), ' as b', t.ordinal_position) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'events') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_28980323f40f') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @doubled = (select group_concat(concat(concat('`', replace(b.column_name, '`', '``'), '`'), ', ', concat('`', replace(b.column_name, '`', '``'), '`')) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'events') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_28980323f40f') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @changed = (select group_concat(concat('when not t', t.ordinal_position, ' <=> b', t.ordinal_position,
    if(b.character_maximum_length is not null and t.numeric_precision is not null, concat(' or cast(t', t.ordinal_position, ' as binary) <> cast(b', t.ordinal_position, ' as binary)'), ''),
    if(b.data_type regexp 'int$' and t.data_type regexp 'double|float', concat(' or cast(t', t.ordinal_position, ' as decimal(65, 0)) <> b', t.ordinal_position), ''),
    ' then ', quote(t.column_name)) separator ' ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'events') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_28980323f40f') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'));
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('create temporary table `released`.`delsert_fit_28980323f40f` as select ', @retyped, ' from (select 1) as one left join `released`.`events` as t on false left join `released`.`delsert_batch_28980323f40f` as b on false limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('insert ignore into `released`.`delsert_fit_28980323f40f` select ', @doubled, ' from `released`.`delsert_batch_28980323f40f`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('set @problem = (select concat(''a value of '', max(case ', @changed, ' end), '' in released.events would be changed by its type; alter the column or cast it'') from `released`.`delsert_fit_28980323f40f`)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @columns = (select group_concat(concat('`', replace(t.column_name, '`', '``'), '`') order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'events') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_28980323f40f') as b on lower(b.column_name) = lower(t.column_name) where t.extra not regexp '(virtual|stored|persistent) generated');
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`events` (', @columns, ') select ', @columns, ' from `released`.`delsert_batch_28980323f40f`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop temporary table if exists `released`.`delsert_fit_28980323f40f`;
drop table if exists `released`.`delsert_new_28980323f40f`, `released`.`delsert_old_28980323f40f`, `released`.`delsert_batch_28980323f40f`;
drop view if exists `released`.`delsert_old_view_28980323f40f`;
do release_lock('delsert_lock_28980323f40f');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('events', ' failed; see the first error')), ',', ';'));
