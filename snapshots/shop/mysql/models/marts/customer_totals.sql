-- delsert snapshot 1
-- node: "model.shop.customer_totals"
-- relation: "demo.customer_totals"
-- materialization: "table"
-- parents: ["model.shop.customers","model.shop.orders"]
-- columns: {"customer_id":"integer","first_day":"date","last_day":"date","orders":"bigint","spent_cents":"bigint"}
-- digests: ["a6f4ad70","3eca5d6f"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_740f2e73ba88', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `demo`.`delsert_shape_740f2e73ba88`, `demo`.`delsert_contract_740f2e73ba88`, `demo`.`delsert_new_740f2e73ba88`, `demo`.`delsert_old_740f2e73ba88`;
drop view if exists `demo`.`delsert_old_view_740f2e73ba88`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'demo' and table_name = 'customer_totals'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = '
select shape.* from (select 1 as one) as one left join (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, (cast(sum(o.cents) as decimal(65, 0)) div 1) as spent_cents
from `demo`.`customers` as c
join `demo`.`orders` as o on o.customer_id = c.id
where o.status <> ''returned''
group by c.id
) as shape on false limit 0
';
set @sql = if(@ok, concat('create table `demo`.`delsert_shape_740f2e73ba88`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('insert into `demo`.`delsert_shape_740f2e73ba88`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'create table `demo`.`delsert_contract_740f2e73ba88` (
  `customer_id` integer,
  `first_day` date,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint
)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed, concat(''customer_totals breaks its contract: '', names, '''') as message
from (select group_concat(name separator '', '') as names from (
  select concat(a.col_name, '' is '', a.col_type, '', not '', coalesce(b.col_type, ''in the contract'')) as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''demo'' and table_name = ''delsert_shape_740f2e73ba88'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''demo'' and table_name = ''delsert_contract_740f2e73ba88'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or case when a.col_type regexp ''char|text|enum'' then 1 when a.col_type regexp ''int|decimal.*,0[)]'' then 2 when a.col_type regexp ''decimal|double|float'' then 3 when a.col_type regexp ''time'' then 4 when a.col_type = ''date'' then 5 else 0 end <> case when b.col_type regexp ''char|text|enum'' then 1 when b.col_type regexp ''int|decimal.*,0[)]'' then 2 when b.col_type regexp ''decimal|double|float'' then 3 when b.col_type regexp ''time'' then 4 when b.col_type = ''date'' then 5 else 0 end
  union all
  select concat(a.col_name, '' is not selected'') as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''demo'' and table_name = ''delsert_contract_740f2e73ba88'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''demo'' and table_name = ''delsert_shape_740f2e73ba88'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @query = '
select `customer_id`, `first_day`, `last_day`, `orders`, `spent_cents` from (
select c.id as customer_id, min(o.day) as first_day, max(o.day) as last_day, count(*) as orders, (cast(sum(o.cents) as decimal(65, 0)) div 1) as spent_cents
from `demo`.`customers` as c
join `demo`.`orders` as o on o.customer_id = c.id
where o.status <> ''returned''
group by c.id
) as model
';
set @sql = if(@ok, 'create table `demo`.`delsert_new_740f2e73ba88` (
  `customer_id` integer,
  `first_day` date not null,
  `last_day` date,
  `orders` bigint,
  `spent_cents` bigint,
  primary key (`customer_id`)
)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('insert into `demo`.`delsert_new_740f2e73ba88`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding demo.customer_totals would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''demo'' and event_object_table = ''customer_totals''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''demo'' and referenced_table_name = ''customer_totals'' and table_name <> ''customer_totals''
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
    where table_schema = 'demo' and table_name = 'customer_totals' and index_name not like 'delsert%' and lower(index_name) not in ('')
      and index_name not in (select index_name from information_schema.statistics where table_schema = 'demo' and table_name = 'delsert_new_740f2e73ba88')
    group by index_name) as kept);
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`delsert_new_740f2e73ba88` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`demo`.`customer_totals`', ' to ', if(@kind = 'view', '`demo`.`delsert_old_view_740f2e73ba88`', '`demo`.`delsert_old_740f2e73ba88`'), ', ')), '`demo`.`delsert_new_740f2e73ba88`', ' to ', '`demo`.`customer_totals`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @changes = concat_ws(', ', 'comment ''What each customer has bought and kept.''');
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`customer_totals` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `demo`.`delsert_shape_740f2e73ba88`, `demo`.`delsert_contract_740f2e73ba88`, `demo`.`delsert_new_740f2e73ba88`, `demo`.`delsert_old_740f2e73ba88`;
drop view if exists `demo`.`delsert_old_view_740f2e73ba88`;
do release_lock('delsert_lock_740f2e73ba88');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('customer_totals', ' failed; see the first error')), ',', ';'));
