-- delsert snapshot 1
-- node: "snapshot.shop.history"
-- relation: "released.history"
-- materialization: "snapshot (check)"
-- key: ["id"]
-- parents: ["model.shop.totals"]
-- columns: {"id":"integer","n":"integer","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["563f91fb","a1df1d68"]

set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set @model = '
select source.*,
  left(sha2(concat_ws(''|'', coalesce(cast(`id` as char), ''''), coalesce(cast(now(6) as char), '''')), 256), 32) as `dbt_scd_id`,
  now(6) as `dbt_updated_at`,
  now(6) as `dbt_valid_from`,
  case when false then now(6) end /* a NULL of its type */ as `dbt_valid_to`
from (
select id, n from `released`.`totals`
) as source
';
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_76cd2cf8a6db', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop temporary table if exists `released`.`delsert_matched_76cd2cf8a6db`, `released`.`delsert_fit_76cd2cf8a6db`;
drop table if exists `released`.`delsert_new_76cd2cf8a6db`, `released`.`delsert_old_76cd2cf8a6db`, `released`.`delsert_batch_76cd2cf8a6db`;
drop view if exists `released`.`delsert_old_view_76cd2cf8a6db`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'history'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = @model;
set @sql = if(@ok and @kind <> 'table', concat('create table `released`.`delsert_new_76cd2cf8a6db`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('insert into `released`.`delsert_new_76cd2cf8a6db`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('rename table ', if(@kind = '', '', concat('`released`.`history`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_76cd2cf8a6db`', '`released`.`delsert_old_76cd2cf8a6db`'), ', ')), '`released`.`delsert_new_76cd2cf8a6db`', ' to ', '`released`.`history`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @query = @model;
set @sql = if(@ok and @kind = 'table', concat('create table `released`.`delsert_batch_76cd2cf8a6db`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`delsert_batch_76cd2cf8a6db`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, ''history: the source has several rows for one unique_key, so their history cannot be told apart'' as message
from (select 1 as one) as one where exists (select 1 from `released`.`delsert_batch_76cd2cf8a6db` group by `id` having count(*) > 1)
  or exists (select 1 from `released`.`delsert_batch_76cd2cf8a6db` group by `dbt_scd_id` having count(*) > 1)
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('create temporary table `released`.`delsert_matched_76cd2cf8a6db` as
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when ', (select group_concat(if(t.column_name is null, 'true', replace('not (t.? <=> s.? and (charset(t.?) = ''binary'' or cast(convert(t.? using utf8mb4) as binary) <=> cast(convert(s.? using utf8mb4) as binary)))', '?', concat('`', replace(b.column_name, '`', '``'), '`'))) separator ' or ')
  from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  right join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name) where lower(b.column_name) in ('n') having count(*) = 1), ' then 1 else 0 end as changed
from (select stored_rows.*, `id` as delsert_key_0 from `released`.`history` as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `id` as delsert_key_0 from `released`.`delsert_batch_76cd2cf8a6db` as source_rows limit 18446744073709551615) as s on t.delsert_key_0 = s.delsert_key_0
union all
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when ', (select group_concat(if(t.column_name is null, 'true', replace('not (t.? <=> s.? and (charset(t.?) = ''binary'' or cast(convert(t.? using utf8mb4) as binary) <=> cast(convert(s.? using utf8mb4) as binary)))', '?', concat('`', replace(b.column_name, '`', '``'), '`'))) separator ' or ')
  from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  right join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name) where lower(b.column_name) in ('n') having count(*) = 1), ' then 1 else 0 end as changed
from (select stored_rows.*, `id` as delsert_key_0 from `released`.`history` as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `id` as delsert_key_0 from `released`.`delsert_batch_76cd2cf8a6db` as source_rows limit 18446744073709551615) as s on t.delsert_key_0 <=> s.delsert_key_0
where s.delsert_key_0 is null
'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''released.history is a table of '', names, '' and not of InnoDB, so a failure could not be undone'') as message
from (select group_concat(name separator '', '') as names from (
  select engine as name from information_schema.tables where table_schema = ''released'' and table_name = ''history'' and engine <> ''InnoDB''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @changes = concat_ws(', ',
  (select group_concat('modify ', concat('`', replace(t.column_name, '`', '``'), '`'), ' ', case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end, coalesce(concat(' collate ', t.collation_name), ''), if(t.is_nullable = 'NO', ' not null', ''), ' comment ', quote(t.column_comment),
    coalesce(concat(' default ', if(version() like '%MariaDB%', t.column_default, quote(t.column_default))), '') separator ', ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name)
  where t.extra = '' and t.column_type <> case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end),
  (select group_concat('add ', concat('`', replace(b.column_name, '`', '``'), '`'), ' ', b.column_type order by b.ordinal_position separator ', ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  right join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name) where t.column_name is null));
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `released`.`history` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- Values of another type are tried in a copy of the stored columns first: none may change.
set @retyped = (select group_concat(concat('t.', concat('`', replace(t.column_name, '`', '``'), '`'), ' as t', t.ordinal_position, ', b.', concat('`', replace(b.column_name, '`', '``'), '`'), ' as b', t.ordinal_position) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @doubled = (select group_concat(concat(concat('`', replace(b.column_name, '`', '``'), '`'), ', ', concat('`', replace(b.column_name, '`', '``'), '`')) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @changed = (select group_concat(concat('when not t', t.ordinal_position, ' <=> b', t.ordinal_position,
    if(b.character_maximum_length is not null and t.numeric_precision is not null, concat(' or cast(t', t.ordinal_position, ' as binary) <> cast(b', t.ordinal_position, ' as binary)'), ''),
    if(b.data_type regexp 'int$' and t.data_type regexp 'double|float', concat(' or cast(t', t.ordinal_position, ' as decimal(65, 0)) <> b', t.ordinal_position), ''),
    ' then ', quote(t.column_name)) separator ' ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'));
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('create temporary table `released`.`delsert_fit_76cd2cf8a6db` as select ', @retyped, ' from (select 1) as one left join `released`.`history` as t on false left join `released`.`delsert_batch_76cd2cf8a6db` as b on false limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('insert ignore into `released`.`delsert_fit_76cd2cf8a6db` select ', @doubled, ' from `released`.`delsert_batch_76cd2cf8a6db`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('set @problem = (select concat(''a value of '', max(case ', @changed, ' end), '' in released.history would be changed by its type; alter the column or cast it'') from `released`.`delsert_fit_76cd2cf8a6db`)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @columns = (select group_concat(concat('`', replace(t.column_name, '`', '``'), '`') order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'history') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_76cd2cf8a6db') as b on lower(b.column_name) = lower(t.column_name) where t.extra not regexp '(virtual|stored|persistent) generated');
set @sql = if(@ok and @kind = 'table', 'update `released`.`history` as t
join (select * from `released`.`delsert_matched_76cd2cf8a6db` limit 18446744073709551615) as m on m.changed = 1 and t.`dbt_scd_id` = m.stored_id and t.`dbt_valid_to` is null
set t.`dbt_valid_to` = m.ends', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'delete from `released`.`delsert_batch_76cd2cf8a6db` where `dbt_scd_id` in (select * from (select source_id from `released`.`delsert_matched_76cd2cf8a6db` where changed = 0 limit 18446744073709551615) as same)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`history` (', @columns, ') select ', @columns, ' from `released`.`delsert_batch_76cd2cf8a6db`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop temporary table if exists `released`.`delsert_matched_76cd2cf8a6db`, `released`.`delsert_fit_76cd2cf8a6db`;
drop table if exists `released`.`delsert_new_76cd2cf8a6db`, `released`.`delsert_old_76cd2cf8a6db`, `released`.`delsert_batch_76cd2cf8a6db`;
drop view if exists `released`.`delsert_old_view_76cd2cf8a6db`;
do release_lock('delsert_lock_76cd2cf8a6db');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('history', ' failed; see the first error')), ',', ';'));
