-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- relation: "demo.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"int","order_id":null,"first_seen":null}
-- digests: ["35e63537","40ead97c"]
-- generator: 2

set names utf8mb4;
set session group_concat_max_len = 1073741824,
  sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null;
-- Readers queue behind DDL that waits for a lock, so it waits only briefly. MariaDB can try again.
set @wait = @@lock_wait_timeout, @patiently = if(version() not like '%MariaDB%', '?', 'begin not atomic
  attempts: for attempt in 1 .. 300 do begin
    declare exit handler for 1205 if attempt = 300 or sleep(1) then resignal; end if; ?
    ; leave attempts;
  end; end for; end');
set @model = '
select customer_id, max(order_id) as order_id, min(day) as first_seen
from `demo`.`orders`
group by customer_id
';
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_138b9c95898f', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop temporary table if exists `demo`.`delsert_fit_138b9c95898f`, `demo`.`delsert_unmatched_138b9c95898f`;
drop table if exists `demo`.`delsert_new_138b9c95898f`, `demo`.`delsert_batch_138b9c95898f`, `demo`.`delsert_old_138b9c95898f`;
drop view if exists `demo`.`delsert_old_view_138b9c95898f`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'demo' and table_name = 'latest_order'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = @model;
set @sql = if(@ok and @kind <> 'table', concat('create table `demo`.`delsert_new_138b9c95898f`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.*
    from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('insert into `demo`.`delsert_new_138b9c95898f`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @this = if(@kind = 'table', '`demo`.`latest_order`', '`demo`.`delsert_new_138b9c95898f`'),
  @this_name = if(@kind = 'table', 'latest_order', 'delsert_new_138b9c95898f');
set @sql = if(@ok and @kind = 'table', concat('create table `demo`.`delsert_batch_138b9c95898f`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.*
    from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''demo.latest_order is a table of '', group_concat(name separator '', '')
 , '' and not of InnoDB, so a failure could not be undone'') as message
from (
  select engine as name from information_schema.tables where table_schema = ''demo'' and table_name = ''latest_order'' and engine <> ''InnoDB''
) as offending having count(name) > 0
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''demo.latest_order does not fit its model: ''
 , group_concat(name separator '', '')
 , '' (on_schema_change is ignore); alter the table, or use --full-refresh'') as message
from (
  select concat(a.col_name, '' is no longer selected'') as name
  from (select convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,
    cast(column_type as char) as col_type, ordinal_position as col_position
    from information_schema.columns where table_schema = ''demo'' and table_name = ''latest_order'' and extra not like ''auto%invisible'') as a
  left join (select convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,
    cast(column_type as char) as col_type, ordinal_position as col_position
    from information_schema.columns where table_schema = ''demo'' and table_name = ''delsert_batch_138b9c95898f'' and extra not like ''auto%invisible'') as b
    on lower(a.col_name) = lower(b.col_name) where b.col_name is null
) as offending having count(name) > 0
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- A column widens where the batch needs that, and keeps its attributes.
set @changes = (select group_concat('modify ', t.quoted, ' ', wider, coalesce(concat(' collate ', t.collation_name), ''), if(t.is_nullable = 'NO', ' not null', ' null'),
    coalesce(concat(' default ', case when version() like '%MariaDB%' then nullif(t.column_default, 'NULL')
      when t.extra like 'DEFAULT%' and t.column_default not like 'CURRENT_TIMESTAMP%'
        then concat('(', replace(t.column_default, '\\''', ''''), ')')
      when t.extra like 'DEFAULT%' or t.data_type regexp '^bit|binary' and t.column_default <> '' then t.column_default
      when t.column_default is not null then quote(t.column_default) end), ''),
    ' ', replace(replace(t.extra, 'DEFAULT_GENERATED', ''), ',', ''), ' comment ', quote(t.column_comment), ''/*M! , coalesce((select concat(' check (', check_clause, ')') from information_schema.check_constraints
      where constraint_schema = 'demo' and table_name = 'latest_order'
        and level = 'Column' and constraint_name = cast(t.column_name as binary)), '') */)
  from (select t.*, case
    when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'
  and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type)
    end as wider from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'latest_order' and extra not like 'auto%invisible') as t
  join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f' and extra not like 'auto%invisible') as b using (id)) as t
  where wider <> column_type and not t.extra regexp '(virtual|stored|persistent) generated');
set @sql = if(@ok and @kind = 'table' and @changes <> '', replace(@patiently, '?', concat('alter table `demo`.`latest_order` ', @changes)), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
-- The batch takes the stored types, so that keys compare in those. No value may change on the way.
select group_concat(if(t.quoted is null or t.extra regexp '(virtual|stored|persistent) generated', null, b.quoted) order by b.ordinal_position),
  group_concat(if(t.column_type <> b.column_type or t.collation_name <> b.collation_name, concat(
    'modify ', b.quoted, ' ', t.column_type, coalesce(concat(' collate ', t.collation_name), ''), ' null'), null))
into @columns, @changes from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'latest_order' and extra not like 'auto%invisible') as t
  right join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f' and extra not like 'auto%invisible') as b using (id);
select group_concat('delsert_', t.ordinal_position, ' ', t.column_type,
  coalesce(concat(' collate ', t.collation_name), ''),
    ' null invisible'),
  group_concat('delsert_', t.ordinal_position, ' = ', b.quoted),
  group_concat('when not delsert_', t.ordinal_position, ' <=> ',
    if(t.collation_name <> b.collation_name,
      concat('convert(', b.quoted, ' using ', t.character_set_name, ') collate ', t.collation_name), b.quoted),
    case when b.numeric_precision is null and t.numeric_precision is not null
        or b.numeric_precision is not null and t.data_type regexp 'date|time'
        then concat(' or cast(delsert_', t.ordinal_position, ' as binary) <> cast(', b.quoted, ' as binary)')
      when b.data_type regexp 'int$' and t.data_type regexp 'double|float'
        then concat(' or cast(delsert_', t.ordinal_position, ' as decimal(65, 0)) <> ', b.quoted) else '' end,
    ' then ', quote(t.column_name) separator ' ')
into @retyped, @copied, @changed from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'latest_order' and extra not like 'auto%invisible') as t
  join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f' and extra not like 'auto%invisible') as b using (id)
where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text');
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('create temporary table `demo`.`delsert_fit_138b9c95898f` (', @retyped, ') as select * from `demo`.`delsert_batch_138b9c95898f`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `demo`.`delsert_batch_138b9c95898f` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- An index on the key, once the table is large. A prefix keeps text of any length within the index's limit.
set @changes = (
  select concat('add index delsert_key_831e58fb (',
    group_concat(quoted, if(character_maximum_length > 64, '(64)', '') order by field(id, 'customer_id')), ')')
  from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'latest_order' and extra not like 'auto%invisible') as t
  where id in ('customer_id') and data_type regexp '^(tiny|small|medium|big)?int|decimal|char|text|date|time|binary'
  having count(*) = 1 and not exists (
    select 1 from information_schema.statistics where table_schema = 'demo' and table_name = 'latest_order' and seq_in_index <= 1 group by index_name
    having min(lower(column_name) in ('customer_id')) and (count(*) = 1 or max(non_unique) = 0)));
set @sql = if(@ok and @kind = 'table' and @changes <> '', 'set @changes = if(exists (select 1 from `demo`.`latest_order` limit 500, 1), @changes, null)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @changes <> '', replace(@patiently, '?', concat('alter table `demo`.`latest_order` ', @changes)), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
set @sql = if(@ok and @kind = 'table', concat('insert into ', if(@retyped <> '', '`demo`.`delsert_fit_138b9c95898f`', '`demo`.`delsert_batch_138b9c95898f`'), @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('update ignore `demo`.`delsert_fit_138b9c95898f` set ', @copied, ''), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('set @problem = (select concat(''a value of '', max(case ', @changed, ' end), '' in demo.latest_order would be changed by its type; alter the column or cast it'') from `demo`.`delsert_fit_138b9c95898f`)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', 'insert into `demo`.`delsert_batch_138b9c95898f` select * from `demo`.`delsert_fit_138b9c95898f`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @keyless = exists (select 1 from `demo`.`delsert_batch_138b9c95898f` where `customer_id` is null)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed,
  concat(''demo.latest_order: a key holding NULL has more stored rows than the batch brings; ''
 , ''set meta.delsert.null_keys to match or distinct'') as message
where case when exists (select 1 from `demo`.`delsert_batch_138b9c95898f`
  where `customer_id` is null) then exists (select 1 from (
    select `customer_id` as key_1, 1 as is_old
    from `demo`.`latest_order` as DBT_INTERNAL_DEST where (`customer_id` is null)
    union all select `customer_id` as key_1, 0
    from `demo`.`delsert_batch_138b9c95898f` where `customer_id` is null
  ) as null_keys group by key_1, cast(key_1 as binary)
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed,
  concat(''demo.latest_order: the batch has several rows for one stored key, so a merge cannot choose; ''
 , ''use delete+insert'') as message
where exists (select 1 from `demo`.`delsert_batch_138b9c95898f` as DBT_INTERNAL_SOURCE
  group by DBT_INTERNAL_SOURCE.`customer_id`, cast(DBT_INTERNAL_SOURCE.`customer_id` as binary) having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by DBT_INTERNAL_SOURCE.`customer_id`, cast(DBT_INTERNAL_SOURCE.`customer_id` as binary)) as delsert_copies
    from `demo`.`delsert_batch_138b9c95898f` as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE
  join `demo`.`latest_order` as DBT_INTERNAL_DEST
    on DBT_INTERNAL_DEST.`customer_id` <=> DBT_INTERNAL_SOURCE.`customer_id` and (charset(DBT_INTERNAL_DEST.`customer_id`) = ''binary'' or cast(DBT_INTERNAL_DEST.`customer_id` as binary) <=> cast(DBT_INTERNAL_SOURCE.`customer_id` as binary))
  where delsert_copies > 1)
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', '/*M! set statement optimizer_switch = ''subquery_cache=off'' for */
  create temporary table `demo`.`delsert_unmatched_138b9c95898f` as select * from `demo`.`delsert_batch_138b9c95898f` as DBT_INTERNAL_SOURCE
  where not exists (select 1 from `demo`.`latest_order` as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST.`customer_id` <=> DBT_INTERNAL_SOURCE.`customer_id` and (charset(DBT_INTERNAL_DEST.`customer_id`) = ''binary'' or cast(DBT_INTERNAL_DEST.`customer_id` as binary) <=> cast(DBT_INTERNAL_SOURCE.`customer_id` as binary)))', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @changes = (select group_concat('DBT_INTERNAL_DEST.', quoted, ' = DBT_INTERNAL_SOURCE.', quoted)
  from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f' and extra not like 'auto%invisible') as b
  where instr(cast(@columns as binary), quoted) and id not in ('first_seen', ''));
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('update `demo`.`latest_order` as DBT_INTERNAL_DEST
join `demo`.`delsert_batch_138b9c95898f` as DBT_INTERNAL_SOURCE on DBT_INTERNAL_DEST.`customer_id` <=> DBT_INTERNAL_SOURCE.`customer_id` and (charset(DBT_INTERNAL_DEST.`customer_id`) = ''binary'' or cast(DBT_INTERNAL_DEST.`customer_id` as binary) <=> cast(DBT_INTERNAL_SOURCE.`customer_id` as binary))
set ', cast(@changes as char)), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `demo`.`latest_order` (', @columns, ') select ', @columns, ' from `demo`.`delsert_unmatched_138b9c95898f`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', replace(@patiently, '?', concat('rename table ', if(@kind = '', '', concat('`demo`.`latest_order`', ' to ',
  if(@kind = 'view', '`demo`.`delsert_old_view_138b9c95898f`', '`demo`.`delsert_old_138b9c95898f`'), ', ')),
  @this, ' to ', '`demo`.`latest_order`')), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop temporary table if exists `demo`.`delsert_fit_138b9c95898f`, `demo`.`delsert_unmatched_138b9c95898f`;
drop table if exists `demo`.`delsert_new_138b9c95898f`, `demo`.`delsert_batch_138b9c95898f`, `demo`.`delsert_old_138b9c95898f`;
drop view if exists `demo`.`delsert_old_view_138b9c95898f`;
do release_lock('delsert_lock_138b9c95898f');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('latest_order', ' failed; see the first error')), ',',
  ';'));
