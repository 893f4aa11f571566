-- delsert snapshot 1
-- node: "model.user_full.user_full"
-- relation: "demo.user_full"
-- materialization: "incremental"
-- strategy: "delete+insert"
-- key: ["user_id"]
-- parents: ["source.user_full.app.user_pii","source.user_full.app.user_profile"]
-- columns: {"user_id":null,"name":null,"gender":null,"email":null,"remarks":null}
-- digests: ["fa3c0abc","790d9d6f"]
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
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_d3f30746e46e', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop temporary table if exists `demo`.`delsert_fit_d3f30746e46e`;
drop table if exists `demo`.`delsert_new_d3f30746e46e`, `demo`.`delsert_batch_d3f30746e46e`, `demo`.`delsert_old_d3f30746e46e`;
drop view if exists `demo`.`delsert_old_view_d3f30746e46e`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'demo' and table_name = 'user_full'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
set @query = '
with users as (
    select user_id from `demo`.`user_profile`
    union
    select user_id from `demo`.`user_pii`
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join `demo`.`user_profile` as u on u.user_id = users.user_id
    left join `demo`.`user_pii` as p on p.user_id = users.user_id
)

select * from batch
';
set @sql = if(@ok and @kind <> 'table', concat('create table `demo`.`delsert_new_d3f30746e46e`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.*
    from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', concat('insert into `demo`.`delsert_new_d3f30746e46e`', @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @this = if(@kind = 'table', '`demo`.`user_full`', '`demo`.`delsert_new_d3f30746e46e`'),
  @this_name = if(@kind = 'table', 'user_full', 'delsert_new_d3f30746e46e');
set @query = '
with users as (
    select user_id from `demo`.`user_profile`
    union
    select user_id from `demo`.`user_pii`
),

batch as (
    select users.user_id, p.name, u.gender, p.email, u.remarks
    from users
    left join `demo`.`user_profile` as u on u.user_id = users.user_id
    left join `demo`.`user_pii` as p on p.user_id = users.user_id
)

-- A user may arrive in only one of the two sources. What is stored fills the gaps.
select
    b.user_id,
    coalesce(b.name, f.name) as name,
    coalesce(b.gender, f.gender) as gender,
    coalesce(b.email, f.email) as email,
    coalesce(b.remarks, f.remarks) as remarks
from batch as b
left join `demo`.`user_full` as f on f.user_id = b.user_id
';
set @sql = if(@ok and @kind = 'table', concat('create table `demo`.`delsert_batch_d3f30746e46e`', ' as with model as (', @query, ')
  select * from (select * from model union all select model.*
    from (select 1) as one left join model on false) as shape limit 0'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''demo.user_full is a table of '', group_concat(name separator '', '')
 , '' and not of InnoDB, so a failure could not be undone'') as message
from (
  select engine as name from information_schema.tables where table_schema = ''demo'' and table_name = ''user_full'' and engine <> ''InnoDB''
) as offending having count(name) > 0
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''demo.user_full does not fit its model: '', group_concat(name separator '', '')
 , '' (on_schema_change is ignore); alter the table, or use --full-refresh'') as message
from (
  select concat(a.col_name, '' is no longer selected'') as name
  from (select convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,
    cast(column_type as char) as col_type, ordinal_position as col_position
    from information_schema.columns where table_schema = ''demo'' and table_name = ''user_full'' and extra not like ''auto%invisible'') as a
  left join (select convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,
    cast(column_type as char) as col_type, ordinal_position as col_position
    from information_schema.columns where table_schema = ''demo'' and table_name = ''delsert_batch_d3f30746e46e'' and extra not like ''auto%invisible'') as b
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
      where constraint_schema = 'demo' and table_name = 'user_full'
        and level = 'Column' and constraint_name = cast(t.column_name as binary)), '') */)
  from (select t.*, case
    when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'
  and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type)
    end as wider from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'user_full' and extra not like 'auto%invisible') as t
  join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_d3f30746e46e' and extra not like 'auto%invisible') as b using (id)) as t
  where wider <> column_type and not t.extra regexp '(virtual|stored|persistent) generated');
set @sql = if(@ok and @kind = 'table' and @changes <> '', replace(@patiently, '?', concat('alter table `demo`.`user_full` ', @changes)), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
-- The batch takes the stored types, so that keys compare in those. No value may change on the way.
select group_concat(if(t.quoted is null or t.extra regexp '(virtual|stored|persistent) generated', null, b.quoted) order by b.ordinal_position),
  group_concat(if(t.column_type <> b.column_type or t.collation_name <> b.collation_name, concat(
    'modify ', b.quoted, ' ', t.column_type, coalesce(concat(' collate ', t.collation_name), ''), ' null'), null))
into @columns, @changes from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'user_full' and extra not like 'auto%invisible') as t
  right join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_d3f30746e46e' and extra not like 'auto%invisible') as b using (id);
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
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'user_full' and extra not like 'auto%invisible') as t
  join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_batch_d3f30746e46e' and extra not like 'auto%invisible') as b using (id)
where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text');
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('create temporary table `demo`.`delsert_fit_d3f30746e46e` (', @retyped, ') as select * from `demo`.`delsert_batch_d3f30746e46e`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @changes <> '', concat('alter table `demo`.`delsert_batch_d3f30746e46e` ', @changes), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- An index on the key, once the table is large. A prefix keeps text of any length within the index's limit.
set @changes = (
  select concat('add index delsert_key_aed770ba (',
    group_concat(quoted, if(character_maximum_length > 64, '(64)', '') order by field(id, 'user_id')), ')')
  from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'user_full' and extra not like 'auto%invisible') as t
  where id in ('user_id') and data_type regexp '^(tiny|small|medium|big)?int|decimal|char|text|date|time|binary'
  having count(*) = 1 and not exists (
    select 1 from information_schema.statistics where table_schema = 'demo' and table_name = 'user_full' and seq_in_index <= 1 group by index_name
    having min(lower(column_name) in ('user_id')) and (count(*) = 1 or max(non_unique) = 0)));
set @sql = if(@ok and @kind = 'table' and @changes <> '', 'set @changes = if(exists (select 1 from `demo`.`user_full` limit 10000, 1), @changes, null)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @changes <> '', replace(@patiently, '?', concat('alter table `demo`.`user_full` ', @changes)), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
set @sql = if(@ok and @kind = 'table', concat('insert into ', if(@retyped <> '', '`demo`.`delsert_fit_d3f30746e46e`', '`demo`.`delsert_batch_d3f30746e46e`'), @query), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('update ignore `demo`.`delsert_fit_d3f30746e46e` set ', @copied, ''), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', concat('set @problem = (select concat(''a value of '', max(case ', @changed, ' end), '' in demo.user_full would be changed by its type; alter the column or cast it'') from `demo`.`delsert_fit_d3f30746e46e`)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @retyped <> '', 'insert into `demo`.`delsert_batch_d3f30746e46e` select * from `demo`.`delsert_fit_d3f30746e46e`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @keyless = exists (select 1 from `demo`.`delsert_batch_d3f30746e46e` where `user_id` is null)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed,
  concat(''demo.user_full: a key holding NULL has more stored rows than the batch brings; ''
 , ''set meta.delsert.null_keys to match or distinct'') as message
where case when exists (select 1 from `demo`.`delsert_batch_d3f30746e46e`
  where `user_id` is null) then exists (select 1 from (
    select `user_id` as key_1, 1 as is_old
    from `demo`.`user_full` as DBT_INTERNAL_DEST where (`user_id` is null)
    union all select `user_id` as key_1, 0
    from `demo`.`delsert_batch_d3f30746e46e` where `user_id` is null
  ) as null_keys group by key_1, cast(key_1 as binary)
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @digest = (select concat('sha2(concat(', group_concat('quote(cast(', t.quoted,
    if(t.data_type = 'float', ' + 0e0', ''), ' as binary))'), '), 256)')
  from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'user_full' and extra not like 'auto%invisible') as t where instr(cast(@columns as binary), t.quoted));
set @sql = if(@ok and @kind = 'table' and @keyless, concat('set @problem = (select ''demo.user_full: a row whose key is NULL would be replaced by another; set meta.delsert.null_keys to match or distinct'' from (
    select ', cast(@digest as char), ' as digest, 1 as surplus from `demo`.`user_full` as DBT_INTERNAL_DEST where `user_id` is null
    union all select ', cast(@digest as char), ', -1 from `demo`.`delsert_batch_d3f30746e46e` where `user_id` is null
  ) as keyless group by digest having sum(surplus) > 0 limit 1)'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @cascades = null;
set @sql = if(@ok and @kind = 'table' and exists (select 1 from information_schema.statistics
  where table_schema = 'demo' and table_name = 'user_full' and index_name not like 'delsert_key%'), 'set @cascades = (select group_concat('' when (select count(*) from '', child, '' where '', refers, '') > '',
    if(child = cast(''`demo`.`user_full`'' as binary), concat(''(select count(*) from doomed where '', refers, '')''), 0),
    '' then '', quote(child) separator '''')
  from (select concat(''`'', replace(k.table_schema, ''`'', ''``''), ''`.`'', replace(k.table_name, ''`'', ''``''), ''`'') as child,
      concat(''('', group_concat(''`'', replace(k.column_name, ''`'', ''``''), ''`'' order by k.ordinal_position),
        '') in (select '',
        group_concat(''`'', replace(k.referenced_column_name, ''`'', ''``''), ''`'' order by k.ordinal_position),
          '' from doomed)'') as refers
    from information_schema.referential_constraints as r
    join information_schema.key_column_usage as k using (constraint_schema, constraint_name, table_name)
    where r.unique_constraint_schema = ''demo'' and r.referenced_table_name = cast(''user_full'' as binary)
      and r.delete_rule in (''CASCADE'', ''SET NULL'') and k.referenced_column_name is not null
    group by k.table_schema, k.table_name, k.constraint_name) as foreign_keys)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table' and @cascades <> '', concat('set @problem = (with doomed as (select `demo`.`user_full`.* from `demo`.`user_full`
  join (select distinct `user_id` as delsert_key_1, cast(`user_id` as binary) as delsert_key_1_bytes from `demo`.`delsert_batch_d3f30746e46e`) as batch_keys
  on `user_id` <=> delsert_key_1 and (charset(`user_id`) = ''binary'' or cast(`user_id` as binary) <=> cast(delsert_key_1 as binary)))
  select concat(''deleting from demo.user_full would cascade into '', case', cast(@cascades as char), ' end, ''; an incremental model can use the merge strategy''))'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', '
  delete `demo`.`user_full` from `demo`.`user_full`
  join (select distinct `user_id` as delsert_key_1, cast(`user_id` as binary) as delsert_key_1_bytes from `demo`.`delsert_batch_d3f30746e46e`) as batch_keys
  on `user_id` <=> delsert_key_1 and (charset(`user_id`) = ''binary'' or cast(`user_id` as binary) <=> cast(delsert_key_1 as binary))', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind = 'table', concat('insert into `demo`.`user_full` (', @columns, ') select ', @columns, ' from `demo`.`delsert_batch_d3f30746e46e`'), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @kind <> 'table', replace(@patiently, '?', concat('rename table ', if(@kind = '', '', concat('`demo`.`user_full`', ' to ',
  if(@kind = 'view', '`demo`.`delsert_old_view_d3f30746e46e`', '`demo`.`delsert_old_d3f30746e46e`'), ', ')),
  @this, ' to ', '`demo`.`user_full`')), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop temporary table if exists `demo`.`delsert_fit_d3f30746e46e`;
drop table if exists `demo`.`delsert_new_d3f30746e46e`, `demo`.`delsert_batch_d3f30746e46e`, `demo`.`delsert_old_d3f30746e46e`;
drop view if exists `demo`.`delsert_old_view_d3f30746e46e`;
do release_lock('delsert_lock_d3f30746e46e');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('user_full', ' failed; see the first error')), ',',
  ';'));
