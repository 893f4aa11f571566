-- delsert snapshot 1
-- node: "model.shop.totals"
-- relation: "released.totals"
-- materialization: "table"
-- parents: ["model.shop.orders"]
-- columns: {"id":"integer","n":"integer"}
-- digests: ["f8bf40a7","965de5e8"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_a55e6645cfbf', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `released`.`delsert_shape_a55e6645cfbf`, `released`.`delsert_contract_a55e6645cfbf`, `released`.`delsert_new_a55e6645cfbf`, `released`.`delsert_old_a55e6645cfbf`;
drop view if exists `released`.`delsert_old_view_a55e6645cfbf`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'totals'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = '
select shape.* from (select 1 as one) as one left join (
select 1 as id, max(n) as n from `released`.`orders`
) as shape on false limit 0
';
set @sql = if(@ok, concat('create table `released`.`delsert_shape_a55e6645cfbf`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('insert into `released`.`delsert_shape_a55e6645cfbf`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'create table `released`.`delsert_contract_a55e6645cfbf` (
  `id` integer,
  `n` integer
)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed, concat(''totals breaks its contract: '', names, '''') as message
from (select group_concat(name separator '', '') as names from (
  select concat(a.col_name, '' is '', a.col_type, '', not '', coalesce(b.col_type, ''in the contract'')) as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_shape_a55e6645cfbf'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_contract_a55e6645cfbf'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or case when a.col_type regexp ''char|text|enum'' then 1 when a.col_type regexp ''int|decimal.*,0[)]'' then 2 when a.col_type regexp ''decimal|double|float'' then 3 when a.col_type regexp ''time'' then 4 when a.col_type = ''date'' then 5 else 0 end <> case when b.col_type regexp ''char|text|enum'' then 1 when b.col_type regexp ''int|decimal.*,0[)]'' then 2 when b.col_type regexp ''decimal|double|float'' then 3 when b.col_type regexp ''time'' then 4 when b.col_type = ''date'' then 5 else 0 end
  union all
  select concat(a.col_name, '' is not selected'') as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_contract_a55e6645cfbf'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_shape_a55e6645cfbf'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @query = '
select `id`, `n` from (
select 1 as id, max(n) as n from `released`.`orders`
) as model
';
set @sql = if(@ok, 'create table `released`.`delsert_new_a55e6645cfbf` (
  `id` integer,
  `n` integer not null,
  primary key (`id`),
  check (n > 0)
)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('insert into `released`.`delsert_new_a55e6645cfbf`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'alter table `released`.`delsert_new_a55e6645cfbf` add index delsert_index_2e3609a4c21dda0b (`n`)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding released.totals would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''released'' and event_object_table = ''totals''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''released'' and referenced_table_name = ''totals'' and table_name <> ''totals''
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
    where table_schema = 'released' and table_name = 'totals' and index_name not like 'delsert%' and lower(index_name) not in ('')
      and index_name not in (select index_name from information_schema.statistics where table_schema = 'released' and table_name = 'delsert_new_a55e6645cfbf')
    group by index_name) as kept);
set @sql = if(@ok and @changes <> '', concat('alter table `released`.`delsert_new_a55e6645cfbf` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`released`.`totals`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_a55e6645cfbf`', '`released`.`delsert_old_a55e6645cfbf`'), ', ')), '`released`.`delsert_new_a55e6645cfbf`', ' to ', '`released`.`totals`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `released`.`delsert_shape_a55e6645cfbf`, `released`.`delsert_contract_a55e6645cfbf`, `released`.`delsert_new_a55e6645cfbf`, `released`.`delsert_old_a55e6645cfbf`;
drop view if exists `released`.`delsert_old_view_a55e6645cfbf`;
do release_lock('delsert_lock_a55e6645cfbf');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('totals', ' failed; see the first error')), ',', ';'));
