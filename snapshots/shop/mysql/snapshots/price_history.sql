-- delsert snapshot 1
-- node: "snapshot.shop.price_history"
-- relation: "demo.price_history"
-- materialization: "snapshot (timestamp)"
-- key: ["sku"]
-- parents: ["seed.shop.products"]
-- columns: {"sku":"varchar(12)","name":"longtext","price_cents":"int","changed_on":"date","dbt_scd_id":null,"dbt_updated_at":null,"dbt_valid_from":null,"dbt_valid_to":null}
-- digests: ["dd1d5000","6da725c9"]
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
select source.*,
  left(sha2(concat_ws(''|'', coalesce(cast(`sku` as char), ''''), coalesce(cast(changed_on as char), '''')), 256), 32) as `dbt_scd_id`,
  changed_on as `dbt_updated_at`,
  changed_on as `dbt_valid_from`,
  case when false then changed_on end /* a NULL of its type */ as `dbt_valid_to`
from (
select * from `demo`.`products`
) as source
';
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_b399d1ccd1bd', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop temporary table if exists `demo`.`delsert_fit_b399d1ccd1bd`, `demo`.`delsert_matched_b399d1ccd1bd`;
drop table if exists `demo`.`delsert_new_b399d1ccd1bd`, `demo`.`delsert_batch_b399d1ccd1bd`, `demo`.`delsert_old_b399d1ccd1bd`;
drop view if exists `demo`.`delsert_old_view_b399d1ccd1bd`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'demo' and table_name = 'price_history'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = @model;
set @sql = if(@ok and @kind <> 'table', concat('create table `demo`.`delsert_new_b399d1ccd1bd`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.*
    from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('insert into `demo`.`delsert_new_b399d1ccd1bd`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @this = if(@kind = 'table', '`demo`.`price_history`', '`demo`.`delsert_new_b399d1ccd1bd`'),
  @this_name = if(@kind = 'table', 'price_history', 'delsert_new_b399d1ccd1bd');
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok and @kind <> 'table', concat('set @problem = (select message from (
select 1 as failed,
  ''price_history: the source has several rows for one unique_key, so their history cannot be told apart'' as message
where exists (select 1 from ', @this, '
  group by `sku`, cast(`sku` as binary) having count(*) > 1)
  or exists (select 1 from ', @this, '
  group by `dbt_scd_id` having count(*) > 1)
) as checked)'), 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('create table `demo`.`delsert_batch_b399d1ccd1bd`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.*
    from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''demo.price_history is a table of '', group_concat(name separator '', '')
 , '' and not of InnoDB, so a failure could not be undone'') as message
from (
  select engine as name from information_schema.tables where table_schema = ''demo'' and table_name = ''price_history'' and engine <> ''InnoDB''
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
      where constraint_schema = 'demo' and table_name = 'price_history'
        and level = 'Column' and constraint_name = cast(t.column_name as binary)), '') */)
  from (select t.*, case
    when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'
  and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type)
    end as wider from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'price_history' and extra not like 'auto%invisible') as t
  join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_b399d1ccd1bd' and extra not like 'auto%invisible') as b using (id)) as t
  where wider <> column_type and not t.extra regexp '(virtual|stored|persistent) generated');
set @added = (select group_concat('add ', b.quoted, ' ', b.column_type,
  coalesce(concat(' collate ', b.collation_name), '')
    order by b.ordinal_position)
  from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'price_history' and extra not like 'auto%invisible') as t
  right join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_b399d1ccd1bd' and extra not like 'auto%invisible') as b using (id) where t.quoted is null);
set @changes = concat_ws(',', @changes, @added);
set @sql = if(@ok and @kind = 'table' and @changes <> '', replace(@patiently, '?', concat('alter table `demo`.`price_history` ', @changes)), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
-- The batch takes the stored types, so that keys compare in those. No value may change on the way.
select group_concat(if(t.quoted is null or t.extra regexp '(virtual|stored|persistent) generated', null, b.quoted) order by b.ordinal_position),
  group_concat(if(t.column_type <> b.column_type or t.collation_name <> b.collation_name, concat(
    'modify ', b.quoted, ' ', t.column_type, coalesce(concat(' collate ', t.collation_name), ''), ' null'), null))
into @columns, @changes from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'price_history' and extra not like 'auto%invisible') as t
  right join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_b399d1ccd1bd' and extra not like 'auto%invisible') as b using (id);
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
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'price_history' and extra not like 'auto%invisible') as t
  join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_b399d1ccd1bd' and extra not like 'auto%invisible') as b using (id)
where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text');
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('create temporary table `demo`.`delsert_fit_b399d1ccd1bd` (', @retyped, ') as select * from `demo`.`delsert_batch_b399d1ccd1bd`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `demo`.`delsert_batch_b399d1ccd1bd` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into ', if(@retyped <> '', '`demo`.`delsert_fit_b399d1ccd1bd`', '`demo`.`delsert_batch_b399d1ccd1bd`'), @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('update ignore `demo`.`delsert_fit_b399d1ccd1bd` set ', @copied, ''), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('set @problem = (select concat(''a value of '', max(case ', @changed, ' end), '' in demo.price_history would be changed by its type; alter the column or cast it'') from `demo`.`delsert_fit_b399d1ccd1bd`)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', 'insert into `demo`.`delsert_batch_b399d1ccd1bd` select * from `demo`.`delsert_fit_b399d1ccd1bd`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed,
  ''price_history: the source has several rows for one unique_key, so their history cannot be told apart'' as message
where exists (select 1 from `demo`.`delsert_batch_b399d1ccd1bd`
  group by `sku`, cast(`sku` as binary) having count(*) > 1)
  or exists (select 1 from `demo`.`delsert_batch_b399d1ccd1bd`
  group by `dbt_scd_id` having count(*) > 1)
) as checked)', 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'create temporary table `demo`.`delsert_matched_b399d1ccd1bd` as
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from `demo`.`price_history` as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from `demo`.`delsert_batch_b399d1ccd1bd` as source_rows limit 18446744073709551615) as s
  on t.delsert_key_0 = s.delsert_key_0 and (charset(t.delsert_key_0) = ''binary'' or cast(t.delsert_key_0 as binary) <=> cast(s.delsert_key_0 as binary))
union all
select t.`dbt_scd_id` as stored_id, s.`dbt_scd_id` as source_id, s.`dbt_valid_from` as ends,
  case when t.`dbt_valid_from` < s.`dbt_valid_from`
  then 1 else 0 end as changed
from (select stored_rows.*, `sku` as delsert_key_0
  from `demo`.`price_history` as stored_rows where `dbt_valid_to` is null) as t
join (select source_rows.*, `sku` as delsert_key_0
  from `demo`.`delsert_batch_b399d1ccd1bd` as source_rows limit 18446744073709551615) as s
  on t.delsert_key_0 <=> s.delsert_key_0 and (charset(t.delsert_key_0) = ''binary'' or cast(t.delsert_key_0 as binary) <=> cast(s.delsert_key_0 as binary))
where s.delsert_key_0 is null
', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'update `demo`.`price_history` as t
join (select * from `demo`.`delsert_matched_b399d1ccd1bd` limit 18446744073709551615) as m on m.changed = 1 and t.`dbt_scd_id` = m.stored_id and t.`dbt_valid_to` is null
set t.`dbt_valid_to` = m.ends', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'delete from `demo`.`delsert_batch_b399d1ccd1bd`
where `dbt_scd_id` in (select * from (select source_id from `demo`.`delsert_matched_b399d1ccd1bd` where changed = 0 limit 18446744073709551615) as same)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `demo`.`price_history` (', @columns, ') select ', @columns, ' from `demo`.`delsert_batch_b399d1ccd1bd`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', replace(@patiently, '?', concat('rename table ', if(@kind = '', '', concat('`demo`.`price_history`', ' to ',
  if(@kind = 'view', '`demo`.`delsert_old_view_b399d1ccd1bd`', '`demo`.`delsert_old_b399d1ccd1bd`'), ', ')),
  @this, ' to ', '`demo`.`price_history`')), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop temporary table if exists `demo`.`delsert_fit_b399d1ccd1bd`, `demo`.`delsert_matched_b399d1ccd1bd`;
drop table if exists `demo`.`delsert_new_b399d1ccd1bd`, `demo`.`delsert_batch_b399d1ccd1bd`, `demo`.`delsert_old_b399d1ccd1bd`;
drop view if exists `demo`.`delsert_old_view_b399d1ccd1bd`;
do release_lock('delsert_lock_b399d1ccd1bd');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('price_history', ' failed; see the first error')), ',',
  ';'));
