-- delsert snapshot 1
-- node: "model.shop.orders"
-- relation: "released.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["id"]
-- on_schema_change: "fail"
-- parents: ["source.shop.app.raw"]
-- columns: {"id":"int(11)","code":"varchar(40)","n":"int(11)","one":null}
-- digests: ["db13b093","ea8e8089"]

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
