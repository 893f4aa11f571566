-- delsert snapshot 1
-- node: "seed.shop.prices"
-- relation: "main.prices"
-- materialization: "seed"
-- columns: {"id":"int","price":"int"}

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_44825c8373cd', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'main'), 'create schema if not exists `main`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `main`.`delsert_new_44825c8373cd`, `main`.`delsert_old_44825c8373cd`;
drop view if exists `main`.`delsert_old_view_44825c8373cd`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'main' and table_name = 'prices'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @sql = if(@ok, 'create table `main`.`delsert_new_44825c8373cd` (
  `id` int,
  `price` int
)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
insert into `main`.`delsert_new_44825c8373cd` values
(1, 10),
(2, 20);
set @ok = @ok and row_count() >= 0;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding main.prices would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''main'' and event_object_table = ''prices''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''main'' and referenced_table_name = ''prices'' and table_name <> ''prices''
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
    where table_schema = 'main' and table_name = 'prices' and index_name not like 'delsert%' and lower(index_name) not in ('')
      and index_name not in (select index_name from information_schema.statistics where table_schema = 'main' and table_name = 'delsert_new_44825c8373cd')
    group by index_name) as kept);
set @sql = if(@ok and @changes <> '', concat('alter table `main`.`delsert_new_44825c8373cd` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`main`.`prices`', ' to ', if(@kind = 'view', '`main`.`delsert_old_view_44825c8373cd`', '`main`.`delsert_old_44825c8373cd`'), ', ')), '`main`.`delsert_new_44825c8373cd`', ' to ', '`main`.`prices`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `main`.`delsert_new_44825c8373cd`, `main`.`delsert_old_44825c8373cd`;
drop view if exists `main`.`delsert_old_view_44825c8373cd`;
do release_lock('delsert_lock_44825c8373cd');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('prices', ' failed; see the first error')), ',', ';'));
