set names utf8mb4;

select '[1/8] model codes' as ` `;
-- Written by delsert from models/codes.sql. Change that file, not this one.
-- Builds released.codes, or merges the batch by its key (code).
set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set @model = '
select code, n from `released`.`raw`
';
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_99dd76c37e43', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop temporary table if exists `released`.`delsert_fit_99dd76c37e43`, `released`.`delsert_unmatched_99dd76c37e43`;
drop table if exists `released`.`delsert_new_99dd76c37e43`, `released`.`delsert_old_99dd76c37e43`, `released`.`delsert_batch_99dd76c37e43`;
drop view if exists `released`.`delsert_old_view_99dd76c37e43`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'codes'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = @model;
set @sql = if(@ok and @kind <> 'table', concat('create table `released`.`delsert_new_99dd76c37e43`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('insert into `released`.`delsert_new_99dd76c37e43`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('rename table ', if(@kind = '', '', concat('`released`.`codes`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_99dd76c37e43`', '`released`.`delsert_old_99dd76c37e43`'), ', ')), '`released`.`delsert_new_99dd76c37e43`', ' to ', '`released`.`codes`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @query = @model;
set @sql = if(@ok and @kind = 'table', concat('create table `released`.`delsert_batch_99dd76c37e43`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`delsert_batch_99dd76c37e43`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''released.codes is a table of '', names, '' and not of InnoDB, so a failure could not be undone'') as message
from (select group_concat(name separator '', '') as names from (
  select engine as name from information_schema.tables where table_schema = ''released'' and table_name = ''codes'' and engine <> ''InnoDB''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''released.codes does not fit its model: '', names, '' (on_schema_change is ignore); alter the table, or use --full-refresh'') as message
from (select group_concat(name separator '', '') as names from (
  select concat(a.col_name, '' is no longer selected'') as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''codes'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_batch_99dd76c37e43'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @changes = concat_ws(', ',
  (select group_concat('modify ', concat('`', replace(t.column_name, '`', '``'), '`'), ' ', case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end, coalesce(concat(' collate ', t.collation_name), ''), if(t.is_nullable = 'NO', ' not null', ''), ' comment ', quote(t.column_comment),
    coalesce(concat(' default ', if(version() like '%MariaDB%', t.column_default, quote(t.column_default))), '') separator ', ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'codes') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_99dd76c37e43') as b on lower(b.column_name) = lower(t.column_name)
  where t.extra = '' and t.column_type <> case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end));
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `released`.`codes` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- Values of another type are tried in a copy of the stored columns first: none may change.
set @retyped = (select group_concat(concat('t.', concat('`', replace(t.column_name, '`', '``'), '`'), ' as t', t.ordinal_position, ', b.', concat('`', replace(b.column_name, '`', '``'), '`'), ' as b', t.ordinal_position) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'codes') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_99dd76c37e43') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @doubled = (select group_concat(concat(concat('`', replace(b.column_name, '`', '``'), '`'), ', ', concat('`', replace(b.column_name, '`', '``'), '`')) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'codes') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_99dd76c37e43') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @changed = (select group_concat(concat('when not t', t.ordinal_position, ' <=> b', t.ordinal_position,
    if(b.character_maximum_length is not null and t.numeric_precision is not null, concat(' or cast(t', t.ordinal_position, ' as binary) <> cast(b', t.ordinal_position, ' as binary)'), ''),
    if(b.data_type regexp 'int$' and t.data_type regexp 'double|float', concat(' or cast(t', t.ordinal_position, ' as decimal(65, 0)) <> b', t.ordinal_position), ''),
    ' then ', quote(t.column_name)) separator ' ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'codes') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_99dd76c37e43') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'));
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('create temporary table `released`.`delsert_fit_99dd76c37e43` as select ', @retyped, ' from (select 1) as one left join `released`.`codes` as t on false left join `released`.`delsert_batch_99dd76c37e43` as b on false limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('insert ignore into `released`.`delsert_fit_99dd76c37e43` select ', @doubled, ' from `released`.`delsert_batch_99dd76c37e43`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('set @problem = (select concat(''a value of '', max(case ', @changed, ' end), '' in released.codes would be changed by its type; alter the column or cast it'') from `released`.`delsert_fit_99dd76c37e43`)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @columns = (select group_concat(concat('`', replace(t.column_name, '`', '``'), '`') order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'codes') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_99dd76c37e43') as b on lower(b.column_name) = lower(t.column_name) where t.extra not regexp '(virtual|stored|persistent) generated');
set @sql = if(@ok and @kind = 'table', 'set @batch_rows = (select count(*) from (select `code` as delsert_key_1 from `released`.`delsert_batch_99dd76c37e43` limit 1000000) as batch)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- An index on the key, once the table is large and the batch is small. A prefix keeps long text within its limit.
set @changes = (
  select concat('add index delsert_key_05d7c66e (', group_concat(concat('`', replace(t.column_name, '`', '``'), '`'), if(t.character_maximum_length > 64, '(64)', '') order by field(lower(t.column_name), 'code')), ')')
  from information_schema.columns as t where table_schema = 'released' and table_name = 'codes' and lower(t.column_name) in ('code') and t.data_type regexp 'int$|decimal|char|text|date|time|binary'
  having count(*) = 1 and not exists (
    select 1 from information_schema.statistics where table_schema = 'released' and table_name = 'codes' and seq_in_index <= 1 group by index_name
    having min(lower(column_name) in ('code')) and (count(*) = 1 or max(non_unique) = 0)));
set @sql = if(@ok and @kind = 'table' and @changes is not null, concat('set @changes = if(exists (select 1 from `released`.`codes` limit ', 500, ', 1), @changes, null)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `released`.`codes` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, ''released.codes: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct'' as message
from (select 1 as one) as one where exists (select 1 from `released`.`delsert_batch_99dd76c37e43` where `code` is null) and exists (
  select 1 from (
    select `code` as key_1, 1 as is_old from `released`.`codes` as DBT_INTERNAL_DEST where (`code` is null)
    union all select `code` as key_1, 0 from `released`.`delsert_batch_99dd76c37e43` where `code` is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, ''released.codes: the batch has several rows for one stored key, so a merge cannot choose; use delete+insert'' as message
from (select 1 as one) as one where exists (
  select 1 from `released`.`delsert_batch_99dd76c37e43` as DBT_INTERNAL_SOURCE group by DBT_INTERNAL_SOURCE.`code` having count(*) > 1) and exists (
  select 1 from (select *, count(*) over (partition by DBT_INTERNAL_SOURCE.`code`) as delsert_copies from `released`.`delsert_batch_99dd76c37e43` as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join `released`.`codes` as DBT_INTERNAL_DEST on DBT_INTERNAL_DEST.`code` <=> DBT_INTERNAL_SOURCE.`code` where delsert_copies > 1)
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'create temporary table `released`.`delsert_unmatched_99dd76c37e43` as select * from `released`.`delsert_batch_99dd76c37e43` as DBT_INTERNAL_SOURCE
  where not exists (select 1 from `released`.`codes` as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST.`code` <=> DBT_INTERNAL_SOURCE.`code`)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @changes = (select group_concat('DBT_INTERNAL_DEST.', concat('`', replace(t.column_name, '`', '``'), '`'), ' = DBT_INTERNAL_SOURCE.', concat('`', replace(t.column_name, '`', '``'), '`'))
  from (select * from information_schema.columns where table_schema = 'released' and table_name = 'codes') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_99dd76c37e43') as b on lower(b.column_name) = lower(t.column_name) where lower(t.column_name) not in (''));
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('update `released`.`codes` as DBT_INTERNAL_DEST
join `released`.`delsert_batch_99dd76c37e43` as DBT_INTERNAL_SOURCE on DBT_INTERNAL_DEST.`code` <=> DBT_INTERNAL_SOURCE.`code`
set ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`codes` (', @columns, ') select ', @columns, ' from `released`.`delsert_unmatched_99dd76c37e43`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop temporary table if exists `released`.`delsert_fit_99dd76c37e43`, `released`.`delsert_unmatched_99dd76c37e43`;
drop table if exists `released`.`delsert_new_99dd76c37e43`, `released`.`delsert_old_99dd76c37e43`, `released`.`delsert_batch_99dd76c37e43`;
drop view if exists `released`.`delsert_old_view_99dd76c37e43`;
do release_lock('delsert_lock_99dd76c37e43');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('codes', ' failed; see the first error')), ',', ';'));

select '[2/8] model orders' as ` `;
-- Written by delsert from models/orders.sql. Change that file, not this one.
-- Builds released.orders, or replaces the rows whose key (id) the batch has.
set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_d33a902e2932', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop temporary table if exists `released`.`delsert_fit_d33a902e2932`;
drop table if exists `released`.`delsert_new_d33a902e2932`, `released`.`delsert_old_d33a902e2932`, `released`.`delsert_batch_d33a902e2932`;
drop view if exists `released`.`delsert_old_view_d33a902e2932`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'orders'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed, ''orders: the columns of released.raw have changed since the compile; probe again and recompile'' as message
from (select 1 as one) as one where (select count(*) <> 3 or count(case when lower(a.col_name) in (''id'', ''code'', ''n'') then 1 end) <> 3
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''raw'') as a)
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @query = '
select id, code, n, 1 as one
from `released`.`raw`
';
set @sql = if(@ok and @kind <> 'table', concat('create table `released`.`delsert_new_d33a902e2932`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('insert into `released`.`delsert_new_d33a902e2932`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', 'alter table `released`.`delsert_new_d33a902e2932` add index delsert_index_7c6f99e65ca84ac8 (`n`)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('rename table ', if(@kind = '', '', concat('`released`.`orders`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_d33a902e2932`', '`released`.`delsert_old_d33a902e2932`'), ', ')), '`released`.`delsert_new_d33a902e2932`', ' to ', '`released`.`orders`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @query = '
select id, code, n, 1 as one
from `released`.`raw`
 where n > 1
';
set @sql = if(@ok and @kind = 'table', concat('create table `released`.`delsert_batch_d33a902e2932`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`delsert_batch_d33a902e2932`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''released.orders is a table of '', names, '' and not of InnoDB, so a failure could not be undone'') as message
from (select group_concat(name separator '', '') as names from (
  select engine as name from information_schema.tables where table_schema = ''released'' and table_name = ''orders'' and engine <> ''InnoDB''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''released.orders does not fit its model: '', names, '' (on_schema_change is fail); alter the table, or use --full-refresh'') as message
from (select group_concat(name separator '', '') as names from (
  select case when b.col_name is null then concat(a.col_name, '' is no longer selected'') else concat(a.col_name, '' has another type'') end as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''orders'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_batch_d33a902e2932'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null or case when a.col_type regexp ''char|text|enum'' then 1 when a.col_type regexp ''int|decimal.*,0[)]'' then 2 when a.col_type regexp ''decimal|double|float'' then 3 when a.col_type regexp ''time'' then 4 when a.col_type = ''date'' then 5 else 0 end <> case when b.col_type regexp ''char|text|enum'' then 1 when b.col_type regexp ''int|decimal.*,0[)]'' then 2 when b.col_type regexp ''decimal|double|float'' then 3 when b.col_type regexp ''time'' then 4 when b.col_type = ''date'' then 5 else 0 end
  union all
  select concat(a.col_name, '' is new'') as name
  from (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''delsert_batch_d33a902e2932'') as a
  left join (select cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position from information_schema.columns where table_schema = ''released'' and table_name = ''orders'') as b on lower(a.col_name) = lower(b.col_name)
  where b.col_name is null
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @changes = concat_ws(', ',
  (select group_concat('modify ', concat('`', replace(t.column_name, '`', '``'), '`'), ' ', case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end, coalesce(concat(' collate ', t.collation_name), ''), if(t.is_nullable = 'NO', ' not null', ''), ' comment ', quote(t.column_comment),
    coalesce(concat(' default ', if(version() like '%MariaDB%', t.column_default, quote(t.column_default))), '') separator ', ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'orders') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_d33a902e2932') as b on lower(b.column_name) = lower(t.column_name)
  where t.extra = '' and t.column_type <> case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type) end));
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `released`.`orders` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- Values of another type are tried in a copy of the stored columns first: none may change.
set @retyped = (select group_concat(concat('t.', concat('`', replace(t.column_name, '`', '``'), '`'), ' as t', t.ordinal_position, ', b.', concat('`', replace(b.column_name, '`', '``'), '`'), ' as b', t.ordinal_position) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'orders') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_d33a902e2932') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @doubled = (select group_concat(concat(concat('`', replace(b.column_name, '`', '``'), '`'), ', ', concat('`', replace(b.column_name, '`', '``'), '`')) order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'orders') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_d33a902e2932') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')),
  @changed = (select group_concat(concat('when not t', t.ordinal_position, ' <=> b', t.ordinal_position,
    if(b.character_maximum_length is not null and t.numeric_precision is not null, concat(' or cast(t', t.ordinal_position, ' as binary) <> cast(b', t.ordinal_position, ' as binary)'), ''),
    if(b.data_type regexp 'int$' and t.data_type regexp 'double|float', concat(' or cast(t', t.ordinal_position, ' as decimal(65, 0)) <> b', t.ordinal_position), ''),
    ' then ', quote(t.column_name)) separator ' ') from (select * from information_schema.columns where table_schema = 'released' and table_name = 'orders') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_d33a902e2932') as b on lower(b.column_name) = lower(t.column_name) where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'));
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('create temporary table `released`.`delsert_fit_d33a902e2932` as select ', @retyped, ' from (select 1) as one left join `released`.`orders` as t on false left join `released`.`delsert_batch_d33a902e2932` as b on false limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('insert ignore into `released`.`delsert_fit_d33a902e2932` select ', @doubled, ' from `released`.`delsert_batch_d33a902e2932`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped is not null, concat('set @problem = (select concat(''a value of '', max(case ', @changed, ' end), '' in released.orders would be changed by its type; alter the column or cast it'') from `released`.`delsert_fit_d33a902e2932`)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @columns = (select group_concat(concat('`', replace(t.column_name, '`', '``'), '`') order by t.ordinal_position) from (select * from information_schema.columns where table_schema = 'released' and table_name = 'orders') as t
  join (select * from information_schema.columns where table_schema = 'released' and table_name = 'delsert_batch_d33a902e2932') as b on lower(b.column_name) = lower(t.column_name) where t.extra not regexp '(virtual|stored|persistent) generated');
set @sql = if(@ok and @kind = 'table', 'set @batch_rows = (select count(*) from (select `id` as delsert_key_1 from `released`.`delsert_batch_d33a902e2932` limit 1000000) as batch)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- An index on the key, once the table is large and the batch is small. A prefix keeps long text within its limit.
set @changes = (
  select concat('add index delsert_key_f2cdd33e (', group_concat(concat('`', replace(t.column_name, '`', '``'), '`'), if(t.character_maximum_length > 64, '(64)', '') order by field(lower(t.column_name), 'id')), ')')
  from information_schema.columns as t where table_schema = 'released' and table_name = 'orders' and lower(t.column_name) in ('id') and t.data_type regexp 'int$|decimal|char|text|date|time|binary'
  having count(*) = 1 and not exists (
    select 1 from information_schema.statistics where table_schema = 'released' and table_name = 'orders' and seq_in_index <= 1 group by index_name
    having min(lower(column_name) in ('id')) and (count(*) = 1 or max(non_unique) = 0)));
set @sql = if(@ok and @kind = 'table' and @changes is not null, concat('set @changes = if(exists (select 1 from `released`.`orders` limit ', 10 * @batch_rows + 10000, ', 1), @changes, null)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `released`.`orders` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, ''released.orders: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct'' as message
from (select 1 as one) as one where exists (select 1 from `released`.`delsert_batch_d33a902e2932` where `id` is null) and exists (
  select 1 from (
    select `id` as key_1, 1 as is_old from `released`.`orders` as DBT_INTERNAL_DEST where (`id` is null)
    union all select `id` as key_1, 0 from `released`.`delsert_batch_d33a902e2932` where `id` is null
  ) as null_keys group by key_1 having min(is_old) = 0 and 2 * sum(is_old) > count(*))
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', '
  delete `released`.`orders` from `released`.`orders`
  join (select distinct `id` as delsert_key_1 from `released`.`delsert_batch_d33a902e2932`) as batch_keys on delsert_key_1 <=> `id`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `released`.`orders` (', @columns, ') select ', @columns, ' from `released`.`delsert_batch_d33a902e2932`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop temporary table if exists `released`.`delsert_fit_d33a902e2932`;
drop table if exists `released`.`delsert_new_d33a902e2932`, `released`.`delsert_old_d33a902e2932`, `released`.`delsert_batch_d33a902e2932`;
drop view if exists `released`.`delsert_old_view_d33a902e2932`;
do release_lock('delsert_lock_d33a902e2932');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('orders', ' failed; see the first error')), ',', ';'));

select '[3/8] model totals' as ` `;
-- Written by delsert from models/totals.sql. Change that file, not this one.
-- Builds the table released.totals.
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

select '[4/8] test unusual' as ` `;
-- Written by delsert from models/schema.yml. Change that file, not this one.
-- Runs the test unusual.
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

select '[5/8] model wide' as ` `;
-- Written by delsert from models/wide.sql. Change that file, not this one.
-- Builds the view released.wide.
set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_e0d781c7495c', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'released'), 'create schema if not exists `released`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `released`.`delsert_old_e0d781c7495c`;
drop view if exists `released`.`delsert_new_view_e0d781c7495c`, `released`.`delsert_old_view_e0d781c7495c`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'released' and table_name = 'wide'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed, ''wide: the answer to a query has changed since the compile; probe again and recompile'' as message
from (select 1 as one) as one where not ((select coalesce(all_rows, '''') from (select group_concat(line order by cast(line as binary) separator '', '') as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from `released`.`raw` where id = 1
)
select concat(''['', coalesce(concat(''"'', replace(replace(replace(replace(replace(replace(cast(c1 as char), ''%'', ''%25''), ''"'', ''%22''), ''\\\\'', ''%5C''), ''
'', ''%0A''), ''\\r'', ''%0D''), ''	'', ''%09''), ''"''), ''null''), '']'') as line, case when c1 is not null then cast(json_type(json_extract(json_array(c1), ''$[0]'')) as char) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) <=> ''["code 1"]'' and (charset((select coalesce(all_rows, '''') from (select group_concat(line order by cast(line as binary) separator '', '') as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from `released`.`raw` where id = 1
)
select concat(''['', coalesce(concat(''"'', replace(replace(replace(replace(replace(replace(cast(c1 as char), ''%'', ''%25''), ''"'', ''%22''), ''\\\\'', ''%5C''), ''
'', ''%0A''), ''\\r'', ''%0D''), ''	'', ''%09''), ''"''), ''null''), '']'') as line, case when c1 is not null then cast(json_type(json_extract(json_array(c1), ''$[0]'')) as char) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer)) = ''binary'' or cast(convert((select coalesce(all_rows, '''') from (select group_concat(line order by cast(line as binary) separator '', '') as all_rows, max(type_1) as type_1 from (
with asked (c1) as (
select distinct code from `released`.`raw` where id = 1
)
select concat(''['', coalesce(concat(''"'', replace(replace(replace(replace(replace(replace(cast(c1 as char), ''%'', ''%25''), ''"'', ''%22''), ''\\\\'', ''%5C''), ''
'', ''%0A''), ''\\r'', ''%0D''), ''	'', ''%09''), ''"''), ''null''), '']'') as line, case when c1 is not null then cast(json_type(json_extract(json_array(c1), ''$[0]'')) as char) end as type_1 from asked order by 1 limit 2147483647
) as answer_rows) as answer) using utf8mb4) as binary) <=> cast(convert(''["code 1"]'' using utf8mb4) as binary)))
) as checked)', 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count; get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'create view `released`.`delsert_new_view_e0d781c7495c` as
select n

  
    , ''code 1'' as code_1
  

from `released`.`totals`
', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding released.wide would lose '', names, ''; drop that first'') as message
from (select group_concat(name separator '', '') as names from (
  select trigger_name as name from information_schema.triggers
  where event_object_schema = ''released'' and event_object_table = ''wide''
  union all select concat(''the foreign key of '', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = ''released'' and referenced_table_name = ''wide'' and table_name <> ''wide''
) as offending) as listed where names is not null
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, concat('rename table ', if(@kind = '', '', concat('`released`.`wide`', ' to ', if(@kind = 'view', '`released`.`delsert_old_view_e0d781c7495c`', '`released`.`delsert_old_e0d781c7495c`'), ', ')), '`released`.`delsert_new_view_e0d781c7495c`', ' to ', '`released`.`wide`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `released`.`delsert_old_e0d781c7495c`;
drop view if exists `released`.`delsert_new_view_e0d781c7495c`, `released`.`delsert_old_view_e0d781c7495c`;
do release_lock('delsert_lock_e0d781c7495c');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('wide', ' failed; see the first error')), ',', ';'));

select '[6/8] seed kinds' as ` `;
-- Written by delsert from seeds/kinds.csv. Change that file, not this one.
-- Builds the table released.kinds.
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

select '[7/8] model events' as ` `;
-- Written by delsert from models/events.sql. Change that file, not this one.
-- Builds released.events, or appends the batch.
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

select '[8/8] snapshot history' as ` `;
-- Written by delsert from snapshots/history.sql. Change that file, not this one.
-- Builds released.history, or adds the new versions of its rows.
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
