-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- target: "mysql"
-- relation: "demo.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"varchar(12)","name":"longtext","price_cents":"int","changed_on":"date","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["dd1d5000","cff2e034"]
-- generator: 2
-- config: {"strategy":"timestamp","unique_key":"sku","updated_at":"changed_on"}
-- builds: {"kind":"table","schema":"demo","name":"price_history"}
-- history: {"compares":"updated_at","updated_at":"changed_on","hard_deletes":"ignore","added_columns":["dbt_scd_id","dbt_updated_at","dbt_valid_from","dbt_valid_to"],"macros":"53ae59b1"}
-- queries: [{"runs":"all","at":[[832,31]],"sum":"288a00e0"}]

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
select * from `demo`.`products`
';

-- Wait for other runs, and clear leftovers.
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_b399d1ccd1bd', 31536000);
set @sql = if(@ok and not exists (select 1 from information_schema.schemata
  where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; execute verify;
drop temporary table if exists `demo`.`delsert_matched_b399d1ccd1bd`;
drop /*M! temporary */ table if exists `demo`.delsert_pairs;
drop table if exists `demo`.`delsert_new_b399d1ccd1bd`, `demo`.`delsert_batch_b399d1ccd1bd`;
drop view if exists `demo`.`delsert_old_view_b399d1ccd1bd`;
select max(table_type <> 'VIEW') <=> 1, count(*), max(engine) into @later, @exists, @engine
from information_schema.tables where table_schema = 'demo' and table_name = 'price_history';
set autocommit = 0, @batch = '`demo`.`delsert_batch_b399d1ccd1bd`';

-- An empty table. The union sheds NOT NULL and defaults.
set @query = concat('
select source.*,
  left(sha2(concat_ws(''|'', coalesce(cast(`sku` as char), ''''),
  coalesce(cast(changed_on as char), '''')), 256), 32) as `dbt_scd_id`,
  changed_on as `dbt_updated_at`,
  changed_on as `dbt_valid_from`,
  case when false then changed_on end /* a NULL of its type */ as `dbt_valid_to`
from (
', @model, '
) as source
');
set @sql = if(@ok and not @later, concat('create table `demo`.`delsert_new_b399d1ccd1bd` as with model as (', @query, ')
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Run the query.
set @sql = if(@ok and not @later, concat('insert into `demo`.`delsert_new_b399d1ccd1bd`', @query), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Until the swap, later steps find the relation under this name.
set @this = if(@later, '`demo`.`price_history`',
    '`demo`.`delsert_new_b399d1ccd1bd`'),
  @this_name = if(@later, 'price_history', 'delsert_new_b399d1ccd1bd');

-- Refuse a source that has a key twice.
set @sql = if(@ok and not @later, concat('set @problem = (select message from (
select 1 as failed, concat(''price_history: the source has several rows for one unique_key, '',
  ''so their history cannot be told apart'') as message
where exists (select 1 from ', @this, '
  group by `sku`,
      cast(`sku` as binary) having count(*) > 1)
  or exists (select 1 from ', @this, '
  group by `dbt_scd_id` having count(*) > 1)
) as checked)'), 'do 0');
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @code = 0; prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @ok = @ok and @rows >= 0, @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
execute verify;

-- An empty table. The union sheds NOT NULL and defaults.
set @sql = if(@ok and @later, concat('create table ', @batch, ' as with model as (', @query, ')
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Pair stored columns (t) with the batch's (b).
create temporary table `demo`.delsert_pairs
select t.*, concat('`', replace(t.column_name, '`', '``'), '`') as quoted,
  b.column_type as batch_type, b.collation_name as batch_collation,
  b.column_name is not null and ifnull(t.generation_expression, '') = '' as is_loaded,
  if(t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text',
    null, concat('delsert_', t.ordinal_position)) as original,
  case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'
    and b.character_maximum_length > t.character_maximum_length
    then regexp_replace(b.column_type, '^char', 'varchar')
    else t.column_type end as new_type
from information_schema.columns as t left join (select * from information_schema.columns
  where table_schema = 'demo' and table_name = 'delsert_batch_b399d1ccd1bd' limit 4096) as b
  on lower(b.column_name) = cast(lower(t.column_name) as binary)
where t.table_schema = 'demo' and t.table_name = 'price_history'
  and t.extra not like 'auto%invisible' and @ok and @later;

-- The table must fit the batch, and roll back.
set @problem = coalesce(@problem,
  if(@engine <> 'InnoDB', 'demo.price_history is not of InnoDB, so it cannot roll back', null));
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
    and table_name = 'price_history' and level = 'Column' and constraint_name = cast(t.column_name as binary))))
  from `demo`.delsert_pairs as t where new_type <> column_type and is_loaded);

-- Add the columns that only the batch has.
select group_concat(quoted), group_concat('add ', quoted, ' ', column_type,
  coalesce(concat(' collate ', collation_name), '') order by ordinal_position)
into @new, @added
  from (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'delsert_batch_b399d1ccd1bd'
      and extra not like 'auto%invisible' limit 4096) as b
  where @ok and @later
    and id not in (select cast(lower(column_name) as binary) from `demo`.delsert_pairs);
set @columns = concat_ws(',', @columns, @new), @changes = nullif(concat_ws(',', @changes, @added), '');
set @sql = if(@ok and @changes <> '', concat('alter table `demo`.`price_history` ', @changes), 'do 0');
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
set @sql = if(@ok and @later, concat('insert into ', @batch, ifnull(concat(' select *, ', @originals,
  ' from (select * from (', @query, ') as model limit 18446744073709551615) as once'), @query)), 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @changed <> '', concat('set @problem = (select concat(max(case', @changed, ' end),
  '' in demo.price_history would be changed by its type; cast it'') from ', @batch, ')'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Refuse a source that has a key twice.
set @sql = if(@ok and @later, 'set @problem = (select message from (
select 1 as failed, concat(''price_history: the source has several rows for one unique_key, '',
  ''so their history cannot be told apart'') as message
where exists (select 1 from `demo`.`delsert_batch_b399d1ccd1bd`
  group by `sku`,
      cast(`sku` as binary) having count(*) > 1)
  or exists (select 1 from `demo`.`delsert_batch_b399d1ccd1bd`
  group by `dbt_scd_id` having count(*) > 1)
) as checked)', 'do 0');
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @code = 0; prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @ok = @ok and @rows >= 0, @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
execute verify;

-- Compare the current versions with the batch.
set @sql = if(@ok and @later, 'create temporary table `demo`.`delsert_matched_b399d1ccd1bd` as
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from `demo`.`price_history` as stored_rows
  where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from `demo`.`delsert_batch_b399d1ccd1bd` as source_rows
  limit 18446744073709551615) as s
  on t.delsert_key_0 = s.delsert_key_0
    and (charset(t.delsert_key_0) = ''binary''
      or cast(t.delsert_key_0 as binary) <=> cast(s.delsert_key_0 as binary))
union all
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from `demo`.`price_history` as stored_rows
  where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from `demo`.`delsert_batch_b399d1ccd1bd` as source_rows
  limit 18446744073709551615) as s
  on t.delsert_key_0 <=> s.delsert_key_0
    and (charset(t.delsert_key_0) = ''binary''
      or cast(t.delsert_key_0 as binary) <=> cast(s.delsert_key_0 as binary))
where s.delsert_key_0 is null
', 'do 0');
prepare step from @sql; execute step; execute verify;

-- Close the versions that have ended, and leave only new ones in the batch.
set @sql = if(@ok and @later, 'update `demo`.`price_history` as t
join (select * from `demo`.`delsert_matched_b399d1ccd1bd`
  limit 18446744073709551615) as m
  on m.changed = 1 and t.`dbt_scd_id` = m.stored_id and t.`dbt_valid_to` is null
set t.`dbt_valid_to` = m.ends', 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @later, 'delete from `demo`.`delsert_batch_b399d1ccd1bd`
where `dbt_scd_id` in (select * from
  (select source_id from `demo`.`delsert_matched_b399d1ccd1bd` where changed = 0
  limit 18446744073709551615) as same)', 'do 0');
prepare step from @sql; execute step; execute verify;

-- Insert the batch.
set @sql = if(@ok and @later,
  concat('insert into `demo`.`price_history` (', @columns, ') select ', @columns, ' from ', @batch), 'do 0');
prepare step from @sql; execute step; execute verify;

-- A first build takes the name, even from a view.
set @sql = if(@ok and not @later, concat('rename table ', if(@exists,
    '`demo`.`price_history` to `demo`.`delsert_old_view_b399d1ccd1bd`, ',
      ''), '`demo`.`delsert_new_b399d1ccd1bd` to `demo`.`price_history`'), 'do 0');
set @sql = replace(@retried, '?', @sql), lock_wait_timeout = 3;
prepare step from @sql; execute step; execute verify; set lock_wait_timeout = @wait;

-- Commit and clean up.
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step; set autocommit = 1;
drop temporary table if exists `demo`.`delsert_matched_b399d1ccd1bd`;
drop table if exists `demo`.`delsert_new_b399d1ccd1bd`, `demo`.`delsert_batch_b399d1ccd1bd`;
drop view if exists `demo`.`delsert_old_view_b399d1ccd1bd`;
do release_lock('delsert_lock_b399d1ccd1bd');
-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem, 'price_history failed; see the first error'), ',', ';'));
