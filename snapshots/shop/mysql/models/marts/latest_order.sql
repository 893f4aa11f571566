-- delsert snapshot 1
-- node: "model.shop.latest_order"
-- target: "mysql"
-- relation: "demo.latest_order"
-- materialization: "incremental"
-- strategy: "merge"
-- key: ["customer_id"]
-- parents: ["model.shop.orders"]
-- columns: {"customer_id":"int","order_id":null,"first_seen":"date"}
-- digests: ["35e63537","3e255040"]
-- generator: 2
-- config: {"incremental_strategy":"merge","merge_exclude_columns":["first_seen"],"unique_key":"customer_id"}
-- builds: {"kind":"table","schema":"demo","name":"latest_order"}
-- queries: [{"runs":"all","at":[[832,111]],"sum":"edd263b7"}]

set names utf8mb4, group_concat_max_len = 1 << 30,
  sql_mode = concat(@@sql_mode, ',STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- After a failure each step is `do 0`, even under --force.
prepare verify from 'set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null';
set @ok = row_count() >= 0,
  @problem = if(@@sql_mode like '%NO_BACKSLASH%', 'delsert needs backslash escapes in sql_mode', null);
execute verify;
-- Waiting DDL blocks readers, so keep it short. MariaDB retries.
set @mariadb = version() like '%MariaDB%', @wait = @@lock_wait_timeout;
set @retried = if(@mariadb, 'begin not atomic set lock_wait_timeout = 1; tries: for try in 1 .. 300 do begin
  declare exit handler for 1205 if try = 300 or sleep(1) then resignal; end if; ?
  ; leave tries; end; end for; end', '?');

set @model = '
select customer_id, max(order_id) as order_id, min(day) as first_seen
from `demo`.`orders`
group by customer_id
';

-- Wait for other runs, and clear leftovers.
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_138b9c95898f', 31536000);
set @sql = if(@ok and not exists (select 1 from information_schema.schemata
  where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; execute verify;
drop temporary table if exists `demo`.`delsert_unmatched_138b9c95898f`;
drop /*M! temporary */ table if exists `demo`.`delsert_batch_138b9c95898f`, `demo`.delsert_pairs;
drop view if exists `demo`.`delsert_old_view_138b9c95898f`;
select max(table_type <> 'VIEW') <=> 1, count(*), max(engine) into @later, @exists, @engine
from information_schema.tables where table_schema = 'demo' and table_name = 'latest_order';
set autocommit = 0, @batch = '`demo`.`delsert_batch_138b9c95898f`';

-- An empty table. The union sheds NOT NULL and defaults.
set @sql = if(@ok, concat('create /*M! or replace */ table ', @batch, ' as with model as (', @model, ')
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Pair stored columns (t) with the batch's (b).
create temporary table `demo`.delsert_pairs
select t.*, concat('`', replace(t.column_name, '`', '``'), '`') as quoted,
  b.column_type as batch_type, b.collation_name as batch_collation,
  ifnull(t.generation_expression, '') = '' as is_loaded,
  if(t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text',
    null, concat('delsert_', t.ordinal_position)) as original,
  case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'
    and b.character_maximum_length > t.character_maximum_length
    then regexp_replace(b.column_type, '^char', 'varchar')
    else t.column_type end as new_type
from information_schema.columns as t left join (select * from information_schema.columns
  where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f' limit 4096) as b
  on lower(b.column_name) = cast(lower(t.column_name) as binary)
where t.table_schema = 'demo' and t.table_name = 'latest_order'
  and t.extra not like 'auto%invisible' and @ok and @later;

-- The table must fit the batch, and roll back.
set @problem = coalesce(@problem,
  if(@engine <> 'InnoDB', 'demo.latest_order is not of InnoDB, so it cannot roll back', null),
  (select concat('demo.latest_order does not fit its model: ',
    group_concat(column_name, ' is no longer selected'),
    ' (on_schema_change is ignore); alter the table, or use --full-refresh')
  from `demo`.delsert_pairs where batch_type is null));
execute verify;
set @columns = (select group_concat(quoted) from `demo`.delsert_pairs where is_loaded);
-- Widen columns.
set @changes = (select group_concat(concat_ws(' ', 'modify', quoted, new_type,
    concat('collate ', collation_name), if(is_nullable = 'NO', 'not null', 'null'),
    concat('default ', case when @mariadb or column_default is null then column_default
      when extra like 'DEFAULT%' then concat('(', replace(column_default, '\\''', ''''), ')')
      else quote(column_default) end),
    replace(replace(t.extra, 'DEFAULT_GENERATED', ''), ',', ''), 'comment', quote(column_comment),
    (select concat('check (', check_clause, ')') from information_schema.check_constraints
    /*!80016 , (select '' table_name, '' level) l */ where constraint_schema = 'demo'
    and table_name = 'latest_order' and level = 'Column' and constraint_name = cast(t.column_name as binary))))
  from `demo`.delsert_pairs as t where new_type <> column_type and is_loaded);
-- Index a large table's key.
set @index = (select concat('add index delsert_key_831e58fb (',
    quoted, if(character_maximum_length > 64, '(64)', ''), ')')
  from `demo`.delsert_pairs where lower(column_name) = 'customer_id'
  and new_type = column_type and (numeric_precision or data_type regexp 'char|text|date|time|binary')
  and not exists (select 1 from information_schema.statistics
    where table_schema = 'demo' and table_name = 'latest_order'
    and seq_in_index = 1 and column_name = 'customer_id'));
set @sql = if(@ok and @index <> '', 'set @changes = concat_ws('','', @changes,
  (select @index from `demo`.`latest_order` limit 500, 1))', 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`latest_order` ', @changes), 'do 0');
set @sql = replace(@retried, '?', @sql), lock_wait_timeout = 3;
prepare step from @sql; execute step; execute verify; set lock_wait_timeout = @wait;

-- Retype the batch, and keep the originals.
select group_concat(concat_ws(' ', 'modify', quoted, new_type, concat('collate ', collation_name), 'null',
    concat(', add ', original, ' ', batch_type, ' null',
      if(batch_collation is null, '', concat(' collate ', ifnull(collation_name, batch_collation)))))),
  group_concat(if(original is null, null, quoted)),
  group_concat(' when not ', quoted, ' <=> ', original, case
    when if(batch_type regexp 'int|dec|double|float|bit', data_type regexp 'date|time', numeric_precision)
      then concat(' or cast(', quoted, ' as binary) <> cast(', original, ' as binary)')
    when batch_type like '%int%' and data_type regexp 'double|float'
      then concat(' or cast(', quoted, ' as decimal(65)) <> ', original)
    else '' end, ' then ', quote(column_name) separator '')
into @changes, @originals, @changed
from `demo`.delsert_pairs where collation_name <> batch_collation
  or regexp_replace(new_type, 'int.[0-9]+.$', '') <> regexp_replace(batch_type, 'int.[0-9]+.$', '');
set @sql = if(@ok and @changes <> '', concat('alter table ', @batch, ' ', @changes), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Run the query.
set @sql = if(@ok, concat('insert into ', @batch, ifnull(concat(' select *, ', @originals,
  ' from (select * from (', @model, ') as model limit 18446744073709551615) as once'), @model)), 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @changed <> '', concat('set @problem = (select concat(max(case', @changed, ' end),
  '' in demo.latest_order would be changed by its type; cast it'') from ', @batch, ')'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- The batch's keys must not lose a stored row, or leave a choice of rows.
set @sql = if(@ok and @later, 'set @problem = (select message from (
select 1 as failed,
  concat(''demo.latest_order: a key holding NULL has more stored rows than the batch brings; '',
  ''set meta.delsert.null_keys to match or distinct'') as message
where case when exists (select 1 from `demo`.`delsert_batch_138b9c95898f`
  where `customer_id` is null) then exists (select 1 from (
    select `customer_id` as key_1, 1 as is_old
    from `demo`.`latest_order` as DBT_INTERNAL_DEST where (`customer_id` is null)
    union all select `customer_id` as key_1, 0
    from `demo`.`delsert_batch_138b9c95898f` where `customer_id` is null
  ) as null_keys group by key_1,
      cast(key_1 as binary)
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) as checked)', 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @later, 'set @problem = (select message from (
select 1 as failed, concat(''demo.latest_order: the batch has several rows for one stored key, '',
  ''so a merge cannot choose; '', ''use delete+insert'') as message
where exists (select 1 from `demo`.`delsert_batch_138b9c95898f`
  group by `customer_id`,
      cast(`customer_id` as binary) having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by `customer_id`,
      cast(`customer_id` as binary)) as delsert_copies
    from `demo`.`delsert_batch_138b9c95898f`) as DBT_INTERNAL_SOURCE
  join `demo`.`latest_order` as DBT_INTERNAL_DEST
    on DBT_INTERNAL_DEST.`customer_id` <=> DBT_INTERNAL_SOURCE.`customer_id`
    and (charset(DBT_INTERNAL_DEST.`customer_id`) = ''binary''
      or cast(DBT_INTERNAL_DEST.`customer_id` as binary) <=> cast(DBT_INTERNAL_SOURCE.`customer_id` as binary))
  where delsert_copies > 1)
) as checked)', 'do 0');
prepare step from @sql; execute step; execute verify;

-- Set aside the rows that match none.
set @sql = if(@ok and @later, concat('/*M! set statement optimizer_switch = ''subquery_cache=off'' for */
  create temporary table `demo`.`delsert_unmatched_138b9c95898f` as
  select * from ', @batch, ' as DBT_INTERNAL_SOURCE
  where not exists (select 1 from `demo`.`latest_order` as DBT_INTERNAL_DEST
    where DBT_INTERNAL_DEST.`customer_id` <=> DBT_INTERNAL_SOURCE.`customer_id`
    and (charset(DBT_INTERNAL_DEST.`customer_id`) = ''binary''
      or cast(DBT_INTERNAL_DEST.`customer_id` as binary) <=>
        cast(DBT_INTERNAL_SOURCE.`customer_id` as binary)))'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Update the rows that match.
set @changes = (select group_concat('DBT_INTERNAL_DEST.', quoted, ' = DBT_INTERNAL_SOURCE.', quoted)
  from (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'delsert_batch_138b9c95898f'
      and extra not like 'auto%invisible' limit 4096) as b
  where instr(cast(@columns as binary), quoted)
    and id not in ('first_seen'));
set @sql = if(@ok and @later and @changes <> '', concat('update `demo`.`latest_order` as DBT_INTERNAL_DEST
join ', @batch, ' as DBT_INTERNAL_SOURCE
  on DBT_INTERNAL_DEST.`customer_id` <=> DBT_INTERNAL_SOURCE.`customer_id`
    and (charset(DBT_INTERNAL_DEST.`customer_id`) = ''binary''
      or cast(DBT_INTERNAL_DEST.`customer_id` as binary) <=>
        cast(DBT_INTERNAL_SOURCE.`customer_id` as binary))
set ', @changes), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Insert the others.
set @sql = if(@ok and @later, concat('insert into `demo`.`latest_order` (', @columns, ') select ', @columns,
    ' from `demo`.`delsert_unmatched_138b9c95898f`'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- A first build takes the name, even from a view.
set @sql = if(@ok and not @later, concat('rename table ', if(@exists,
    '`demo`.`latest_order` to `demo`.`delsert_old_view_138b9c95898f`, ', ''), @batch, ' to `demo`.`latest_order`'),
  'do 0');
set @sql = replace(@retried, '?', @sql), lock_wait_timeout = 3;
prepare step from @sql; execute step; execute verify; set lock_wait_timeout = @wait;

-- Commit and clean up.
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step; set autocommit = 1;
drop temporary table if exists `demo`.`delsert_unmatched_138b9c95898f`;
drop table if exists `demo`.`delsert_batch_138b9c95898f`;
drop view if exists `demo`.`delsert_old_view_138b9c95898f`;
do release_lock('delsert_lock_138b9c95898f');
-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem, 'latest_order failed; see the first error'), ',', ';'));
