-- delsert snapshot 1
-- node: "model.shop.orders"
-- target: "mysql"
-- relation: "demo.orders"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["order_id"]
-- parents: ["model.shop.order_amounts","seed.shop.raw_orders"]
-- columns: {"order_id":"int","customer_id":"int","day":"date","status":"longtext","cents":null}
-- digests: ["6b544648","a15a1aed"]
-- generator: 2
-- config: {"unique_key":"order_id"}
-- builds: {"kind":"table","schema":"demo","name":"orders"}
-- queries: [{"runs":"first","at":[[1682,442]],"sum":"18df517f"},{"runs":"later","at":[[1682,546]],"sum":"db22674d"}]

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

-- Wait for other runs, and clear leftovers.
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_da2f7fd25744', 31536000);
set @sql = if(@ok and not exists (select 1 from information_schema.schemata
  where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; execute verify;
drop /*M! temporary */ table if exists `demo`.`delsert_batch_da2f7fd25744`, `demo`.delsert_pairs;
drop view if exists `demo`.`delsert_old_view_da2f7fd25744`;
select max(table_type <> 'VIEW') <=> 1, count(*), max(engine) into @later, @exists, @engine
from information_schema.tables where table_schema = 'demo' and table_name = 'orders';
set autocommit = 0, @batch = '`demo`.`delsert_batch_da2f7fd25744`';

-- An empty table. The union sheds NOT NULL and defaults.
set @query = if(@later, '
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from `demo`.`raw_order_lines` as l
join `demo`.`products` as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, cast(o.ordered_at as date) as day, o.status, a.cents
from `demo`.`raw_orders` as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
where o.ordered_at >= (select timestampadd(day, 0, cast(max(day) as datetime(6))) from `demo`.`orders`)
', '
with __dbt__cte__order_amounts as (
select l.order_id, sum(l.quantity * p.price_cents) as cents
from `demo`.`raw_order_lines` as l
join `demo`.`products` as p on p.sku = l.sku
group by l.order_id
)
-- An order keeps the price that it had when it was last loaded.
select o.id as order_id, o.customer_id, cast(o.ordered_at as date) as day, o.status, a.cents
from `demo`.`raw_orders` as o
join __dbt__cte__order_amounts as a on a.order_id = o.id
');
set @sql = if(@ok, concat('create /*M! or replace */ table ', @batch, ' as with model as (', @query, ')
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
  where table_schema = 'demo' and table_name = 'delsert_batch_da2f7fd25744' limit 4096) as b
  on lower(b.column_name) = cast(lower(t.column_name) as binary)
where t.table_schema = 'demo' and t.table_name = 'orders'
  and t.extra not like 'auto%invisible' and @ok and @later;

-- The table must fit the batch, and roll back.
set @problem = coalesce(@problem,
  if(@engine <> 'InnoDB', 'demo.orders is not of InnoDB, so it cannot roll back', null),
  (select concat('demo.orders does not fit its model: ',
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
    and table_name = 'orders' and level = 'Column' and constraint_name = cast(t.column_name as binary))))
  from `demo`.delsert_pairs as t where new_type <> column_type and is_loaded);
-- Index a large table's key.
set @index = (select concat('add index delsert_key_dd089add (',
    quoted, if(character_maximum_length > 64, '(64)', ''), ')')
  from `demo`.delsert_pairs where lower(column_name) = 'order_id'
  and new_type = column_type and (numeric_precision or data_type regexp 'char|text|date|time|binary')
  and not exists (select 1 from information_schema.statistics
    where table_schema = 'demo' and table_name = 'orders'
    and seq_in_index = 1 and column_name = 'order_id'));
set @sql = if(@ok and @index <> '', 'set @changes = concat_ws('','', @changes,
  (select @index from `demo`.`orders` limit 10000, 1))', 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`orders` ', @changes), 'do 0');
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
  ' from (select * from (', @query, ') as model limit 18446744073709551615) as once'), @query)), 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @changed <> '', concat('set @problem = (select concat(max(case', @changed, ' end),
  '' in demo.orders would be changed by its type; cast it'') from ', @batch, ')'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Only its own copy may replace a row with no key.
set @digest = (select concat('sha2(concat(', group_concat('quote(cast(', quoted,
    if(data_type = 'float', ' + 0e0', ''), ' as binary))'), '), 256)')
  from `demo`.delsert_pairs where is_loaded);
set @sql = if(@ok and @later, concat('set @problem = if(exists (select 1 from ', @batch, '
    where `order_id` is null),
  (select ''demo.orders: a row whose key is NULL would be ''
    ''replaced by another; set meta.delsert.null_keys to match or distinct'' from (
    select ', @digest, ' as digest, 1 as surplus from `demo`.`orders`
    where `order_id` is null
    union all select ', @digest, ', -1 from ', @batch, ' where `order_id` is null
  ) as keyless group by digest having sum(surplus) > 0 limit 1), null)'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- The rows to replace. Text must match exactly.
set @matched = concat('from `demo`.`orders`
  join (select distinct `order_id` as delsert_key_1, cast(`order_id` as binary) as delsert_bytes_1
    from ', @batch, ') as batch_keys
  on `order_id` <=> delsert_key_1
    and (charset(`order_id`) = ''binary''
      or cast(`order_id` as binary) <=> cast(delsert_key_1 as binary))');

-- No foreign key may refer to them. One needs an index.
set @cascades = if(@@foreign_key_checks and @unreferenced is not true
  and exists (select 1 from information_schema.statistics
    where table_schema = 'demo' and table_name = 'orders'),
  (select group_concat(' when (select count(*) from ', child, refers, ' > ',
    if(child = cast('`demo`.`orders`' as binary),
    concat('(select count(*) from doomed', refers), 0), ' then ', quote(child) separator '')
  from (select concat('`', replace(table_schema, '`', '``'), '`.`', replace(table_name, '`', '``'), '`') as child,
    concat(' as c join doomed on ', group_concat('c.`', replace(column_name, '`', '``'),
      '` = doomed.`', replace(referenced_column_name, '`', '``'), '`' separator ' and '), ')') as refers
    from information_schema.key_column_usage
    where referenced_table_schema = 'demo'
    and referenced_table_name = cast('orders' as binary)
    group by table_schema, table_name, constraint_name) as refs), null);
set @sql = if(@ok and @cascades <> '', concat('set @problem = (with doomed as (select `demo`.`orders`.* ', @matched, ')
  select concat(''deleting from demo.orders would cascade or fail in '',
    case', @cascades, ' end, ''; an incremental model can merge''))'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Delete them and insert the batch.
set @sql = if(@ok and @later, concat('delete `demo`.`orders` ', @matched), 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @later,
  concat('insert into `demo`.`orders` (', @columns, ') select ', @columns, ' from ', @batch), 'do 0');
prepare step from @sql; execute step; execute verify;

-- A first build takes the name, even from a view.
set @sql = if(@ok and not @later, concat('rename table ', if(@exists,
    '`demo`.`orders` to `demo`.`delsert_old_view_da2f7fd25744`, ', ''), @batch, ' to `demo`.`orders`'), 'do 0');
set @sql = replace(@retried, '?', @sql), lock_wait_timeout = 3;
prepare step from @sql; execute step; execute verify; set lock_wait_timeout = @wait;

-- Commit and clean up.
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step; set autocommit = 1;
drop table if exists `demo`.`delsert_batch_da2f7fd25744`;
drop view if exists `demo`.`delsert_old_view_da2f7fd25744`;
do release_lock('delsert_lock_da2f7fd25744');
-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem, 'orders failed; see the first error'), ',', ';'));
