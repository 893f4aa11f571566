-- delsert snapshot 1
-- node: "test.shop.unusual.11009ec514"
-- parents: ["model.shop.totals"]
-- digests: ["d1911df8","53cc7a67"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_b08057ba04ff', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released_dbt_test__audit'), 'create schema if not exists `released_dbt_test__audit`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `released_dbt_test__audit`.`delsert_new_b08057ba04ff`, `released_dbt_test__audit`.`delsert_old_b08057ba04ff`;
drop view if exists `released_dbt_test__audit`.`delsert_old_view_b08057ba04ff`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released_dbt_test__audit' and table_name = 'unusual'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = '
select n as value_field, count(*) as n_records
from `released`.`totals`
group by n
having n not in (1)
';
set @sql = if(@ok, concat('create table `released_dbt_test__audit`.`delsert_new_b08057ba04ff`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('insert into `released_dbt_test__audit`.`delsert_new_b08057ba04ff`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding released_dbt_test__audit.unusual would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''released_dbt_test__audit'' and event_object_table = ''unusual''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''released_dbt_test__audit'' and referenced_table_name = ''unusual'' and table_name <> ''unusual''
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
    where table_schema = 'released_dbt_test__audit' and table_name = 'unusual' and index_name not like 'delsert%' and lower(index_name) not in ('')
      and index_name not in (select index_name from information_schema.statistics where table_schema = 'released_dbt_test__audit' and table_name = 'delsert_new_b08057ba04ff')
    group by index_name) as kept);
set @sql = if(@ok and @changes <> '', concat('alter table `released_dbt_test__audit`.`delsert_new_b08057ba04ff` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`released_dbt_test__audit`.`unusual`', ' to ', if(@kind = 'view', '`released_dbt_test__audit`.`delsert_old_view_b08057ba04ff`', '`released_dbt_test__audit`.`delsert_old_b08057ba04ff`'), ', ')), '`released_dbt_test__audit`.`delsert_new_b08057ba04ff`', ' to ', '`released_dbt_test__audit`.`unusual`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `released_dbt_test__audit`.`delsert_new_b08057ba04ff`, `released_dbt_test__audit`.`delsert_old_b08057ba04ff`;
drop view if exists `released_dbt_test__audit`.`delsert_old_view_b08057ba04ff`;
do release_lock('delsert_lock_b08057ba04ff');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('unusual', ' failed; see the first error')), ',', ';'));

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
select 0 as failed, concat(''test unusual: failures = '', cast(failures as char)) as message
from (select count(*) as failures from (
select * from `released_dbt_test__audit`.`unusual`
) as dbt_internal_test) as counted
where failures != 0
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
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('unusual', ' failed; see the first error')), ',', ';'));
