-- delsert snapshot 1
-- node: "seed.shop.kinds"
-- relation: "released.kinds"
-- materialization: "seed"
-- columns: {"id":"int","active":"boolean"}

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_f11214673f96', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `released`.`delsert_new_f11214673f96`, `released`.`delsert_old_f11214673f96`;
drop view if exists `released`.`delsert_old_view_f11214673f96`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'kinds'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @sql = if(@ok, 'create table `released`.`delsert_new_f11214673f96` (
  `id` int,
  `active` boolean
)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
insert into `released`.`delsert_new_f11214673f96` values
(1, true),
(2, false);
set @ok = @ok and row_count() >= 0;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding released.kinds would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''released'' and event_object_table = ''kinds''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''released'' and referenced_table_name = ''kinds'' and table_name <> ''kinds''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- The indexes that the project does not make itself.
set @changes = (
  select group_concat('add ', head, ' (', parts, ')' separator ', ') from (
    select concat(case when index_name = 'PRIMARY' then 'primary key' when max(index_type) in ('FULLTEXT', 'SPATIAL') then max(index_type)
                       when max(non_unique) = 0 then 'unique' else 'index' end,
                  if(index_name = 'PRIMARY', '', concat(' `', replace(index_name, '`', '``'), '`'))) as head,
           group_concat('`', replace(coalesce(column_name, index_name), '`', '``'), '`', coalesce(concat('(', sub_part, ')'), ''),
                        if(collation <=> 'D', ' desc', '') order by seq_in_index) as parts
    from information_schema.statistics
    where table_schema = 'released' and table_name = 'kinds' and index_name not like 'delsert%' and lower(index_name) not in ('')
      and index_name not in (select index_name from information_schema.statistics where table_schema = 'released' and table_name = 'delsert_new_f11214673f96')
    group by index_name) as kept);
set @sql = if(@ok and @changes <> '', concat('alter table `released`.`delsert_new_f11214673f96` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`released`.`kinds`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_f11214673f96`', '`released`.`delsert_old_f11214673f96`'), ', ')), '`released`.`delsert_new_f11214673f96`', ' to ', '`released`.`kinds`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `released`.`delsert_new_f11214673f96`, `released`.`delsert_old_f11214673f96`;
drop view if exists `released`.`delsert_old_view_f11214673f96`;
do release_lock('delsert_lock_f11214673f96');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('kinds', ' failed; see the first error')), ',', ';'));
