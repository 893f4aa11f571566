-- delsert snapshot 1
-- node: "seed.shop.raw_orders"
-- target: "mysql"
-- relation: "demo.raw_orders"
-- materialization: "seed"
-- columns: {"id":"int","customer_id":"int","ordered_at":"datetime(6)","status":"longtext"}
-- generator: 2
-- config: {}
-- builds: {"kind":"table","schema":"demo","name":"raw_orders"}
-- seed: {"rows":3,"values":{"customer_id":"45514bc7","id":"acd854ef","ordered_at":"1665f5cd","status":"631c8383"}}
-- texts: [{"of":"rows","at":[[16016,123]],"sum":"e4f96574"}]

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
set @rebuilt_next = '';

-- Wait for other runs, and clear leftovers.
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_1064873e676c', 31536000);
set @sql = if(@ok and not exists (select 1 from information_schema.schemata
  where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; execute verify;
drop table if exists `demo`.`delsert_new_1064873e676c`, `demo`.`delsert_old_1064873e676c`;
drop view if exists `demo`.`delsert_old_view_1064873e676c`;
select max(table_type <> 'VIEW') <=> 1, count(*), max(engine) into @later, @exists, @engine
from information_schema.tables where table_schema = 'demo' and table_name = 'raw_orders';
set autocommit = 0;

-- Make an empty table with the declared columns.
set @sql = if(@ok, 'create table `demo`.`delsert_new_1064873e676c` (
  `id` int,
  `customer_id` int,
  `ordered_at` datetime(6),
  `status` longtext
)', 'do 0');
prepare step from @sql; execute step; execute verify;

-- Record the new table's traits, such as a contract's constraints, as the project's.
set @it = 'delsert_new_1064873e676c', @known = '';
-- For each trait of the table @it that is not @known: its mark, and a clause that makes it again.
set @traits = '
select group_concat(mark separator '' ''), group_concat(nullif(clause, '''')),
  group_concat(if(clause is null, name, null))
into @marks, @carried, @blocking
from (select hex(crc32(name)) as mark, name, clause from (
  select cast(concat(head, '' ('', parts, '')'') as char) as name,
    cast(case
      when is_plain then concat(''add '', head, '' ('', parts, '') comment '', quote(remark)) end as char) as clause
  from (select index_name, max(index_comment) as remark, min(column_name is not null) as is_plain,
      if(index_name = ''PRIMARY'', ''primary key'', concat(case
        when max(index_type) in (''FULLTEXT'', ''SPATIAL'') then max(index_type)
        when max(non_unique) = 0 then ''unique''
        else ''index'' end, '' `'', replace(index_name, ''`'', ''``''), ''`'')) as head,
      group_concat(''`'', replace(coalesce(column_name, ''''), ''`'', ''``''), ''`'',
        if(sub_part is null or index_type = ''SPATIAL'', '''', concat(''('', sub_part, '')'')),
        if(collation <=> ''D'', '' desc'', '''') order by seq_in_index) as parts
    from information_schema.statistics where table_schema = ''demo'' and table_name = @it
      and index_name not like ''delsert%'' and not column_name <=> ''my_row_id''
    group by index_name) as indexes
  union all select concat(''the check '', clause), case
      when version() like ''%MariaDB%'' then concat(''add constraint '',
        if(constraint_name like ''CONSTRAINT%'', '''', concat(''`'', replace(constraint_name, ''`'', ''``''), ''`'')),
        '' check ('', clause, '')'')
      when length(clause) = char_length(clause) and not instr(clause, ''\\\\\\\\'')
        then concat(''add check ('', replace(clause, ''\\\\'''''', ''''''''), '')'') end
    from (select constraint_name, cast(check_clause as char) as clause from information_schema.check_constraints
      /*!80016 join information_schema.table_constraints using (constraint_schema, constraint_name) */
      where constraint_schema = ''demo'' and table_name = @it
      /*!80016 and constraint_type = ''CHECK'' and (enforced = ''YES'' or check_clause like ''%delsert made%'') */) as
        checks
    where clause not like ''%delsert made%''
  union all select cast(concat(''the foreign key on '',
    group_concat(column_name order by ordinal_position)) as char),
      null
    from information_schema.key_column_usage where table_schema = ''demo'' and table_name = @it
      and referenced_column_name is not null group by constraint_name
  union all select cast(concat(''the trigger '', trigger_name) as char), null
    from information_schema.triggers where event_object_schema = ''demo'' and event_object_table = @it
  union all select ''its partitions'', null from information_schema.tables
    where table_schema = ''demo'' and table_name = @it and create_options like ''%partitioned%''
  union all select ''its system versioning'', null from information_schema.tables
    where table_schema = ''demo'' and table_name = @it and table_type like ''SYSTEM V%''
  union all select cast(concat(''not null '', column_name) as char), '''' from information_schema.columns
    where table_schema = ''demo'' and table_name = @it and is_nullable = ''NO''
  union all select cast(concat_ws('' '', ''default'', t.column_name, t.column_default, t.extra) as char), ''''
    from information_schema.columns as t
    where table_schema = ''demo'' and table_name = @it and (column_default <> ''NULL'' or extra <> '''')
  union all select cast(concat(grantee, privilege) as char), ''''
    from (select grantee, privilege_type as privilege, is_grantable from information_schema.table_privileges
      where table_schema = ''demo'' and table_name = ''raw_orders''
      union all select grantee, concat(privilege_type, '' (`'', replace(column_name, ''`'', ''``''), ''`)''),
        is_grantable from information_schema.column_privileges
      where table_schema = ''demo'' and table_name = ''raw_orders'') as granted
    where @it = ''raw_orders''
) as traits) as marked
where not instr(@known, concat('' '', mark, '' ''))';
set @marks = null, @carried = null, @blocking = null;
set @sql = if(@ok, @traits, 'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @marks <> '', concat('alter table `demo`.`delsert_new_1064873e676c`
  add check (''delsert made ', @marks, ' '' is not null) /*!80016 not enforced */'), 'do 0');
prepare step from @sql; execute step; execute verify;

-- The stored relation may have nothing from others that the new one cannot take.
set @it = 'raw_orders';
-- A check that always holds lists what the project made, each thing by its checksum. A view has it as a filter.
set @made = coalesce(
  (select group_concat(clause) from (select constraint_name, cast(check_clause as char) as clause
    from information_schema.check_constraints
      /*!80016 join information_schema.table_constraints using (constraint_schema, constraint_name) */
      where constraint_schema = 'demo' and table_name = @it
      /*!80016 and constraint_type = 'CHECK' and (enforced = 'YES' or check_clause like '%delsert made%') */) as checks
    where clause like '%delsert made%'),
  (select cast(regexp_substr(view_definition, 'delsert made[ 0-9A-F]*') as char) from information_schema.views
    where table_schema = 'demo' and table_name = @it), '');
set @known = concat_ws(' ', '', @marks, @made, '');
set @marks = null, @carried = null, @blocking = null;
set @sql = if(@ok and @later, @traits, 'do 0');
prepare step from @sql; execute step; execute verify;
-- MariaDB opens every table to find foreign keys, and they need an index.
set @referrers = if(@unreferenced is not true and exists (select 1 from information_schema.statistics
    where table_schema = 'demo' and table_name = 'raw_orders'),
  (select group_concat('the foreign key of ', table_name separator ', ')
    from information_schema.referential_constraints
    where unique_constraint_schema = 'demo'
      and referenced_table_name = cast('raw_orders' as binary)
      and (table_name <> 'raw_orders' or constraint_schema <> 'demo')), null);
execute verify;
set @problem = if(@ok and @later, concat('rebuilding demo.raw_orders would lose ',
  nullif(cast(concat_ws(', ', @referrers, @blocking) as char), ''), '; drop that first'), @problem);
execute verify;

-- Find the columns that the new relation lacks.
set @lost = (select group_concat(t.quoted)
  from (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'raw_orders'
      and extra not like 'auto%invisible' limit 4096) as t
  left join (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'delsert_new_1064873e676c'
      and extra not like 'auto%invisible' limit 4096) as b using (id)
  where b.quoted is null);

-- No other view may read a column that is lost, by the relation's name or by an alias.
set @target = '`demo`.`raw_orders`';
set @aliased = concat(@target, ' `');
set @problem = if(@ok and @lost <> '', (
  select concat('demo.raw_orders cannot lose a column under ',
    group_concat(name separator ', '), '; change that first')
  from (
    select concat('the view ', v.table_schema, '.', v.table_name, ', which reads ', t.quoted) as name
    from (select table_schema, table_name, cast(view_definition as char) as body
      from information_schema.views where instr(view_definition, @target)) as v
    join (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'raw_orders'
      and extra not like 'auto%invisible' limit 4096) as t on instr(cast(@lost as binary), t.quoted)
    where not instr(@rebuilt_next, cast(concat(' ', v.table_schema, '.', v.table_name, ' ') as binary))
      and (instr(body, concat(@target, '.', t.quoted))
        or instr(body, concat('`', substring_index(substring_index(
          substring_index(body, @aliased, 2), @aliased, -1), '`', 1), '`.', t.quoted))
        or instr(body, concat('`', substring_index(substring_index(body, @aliased, -1), '`', 1), '`.', t.quoted)))
  ) as offending), @problem);
execute verify;

-- Privileges go by a table's name, so those that the project gave have to be taken back after the swap.
select group_concat(if(others, null, grantee)),
  concat(max(if(others, own, null)), ' on ', '`demo`.`raw_orders`',
    ' from ', group_concat(if(others, grantee, null))),
  if(count(distinct if(others, own, null)) > 1, concat('demo.raw_orders',
    ': several users hold both its hooks'' privileges and others; set `grants`'), @problem)
into @stale, @partly_stale, @problem from (
  select grantee, sum(not is_own) as others, group_concat(if(is_own, privilege, null) order by privilege) as own
  from (select granted.*, instr(@made, hex(crc32(cast(concat(grantee, privilege) as char)))) > 0 as is_own
    from (select grantee, privilege_type as privilege, is_grantable from information_schema.table_privileges
      where table_schema = 'demo' and table_name = 'raw_orders'
      union all select grantee, concat(privilege_type, ' (`', replace(column_name, '`', '``'), '`)'),
        is_grantable from information_schema.column_privileges
      where table_schema = 'demo' and table_name = 'raw_orders') as granted) as judged
  group by grantee having own is not null) as grantees;
execute verify;

-- The new table takes the options, column attributes and indexes that others gave to the old one.
-- MySQL would show the auto_increment of up to a day ago.
set @options = null /*!80003 , information_schema_stats_expiry = 0 */;
set @options = (select concat('engine ', engine, ' collate ', table_collation, ' ',
    replace(create_options, 'partitioned', ''), coalesce(concat(' auto_increment ', auto_increment), ''),
    ' comment ', quote(table_comment))
  from information_schema.tables
  where table_schema = 'demo' and table_name = 'raw_orders'
    and (auto_increment > 1 or (engine, table_collation, create_options, table_comment) not in (
      select engine, table_collation, create_options, table_comment from information_schema.tables
      where table_schema = 'demo' and table_name = 'delsert_new_1064873e676c')));
set @attributes = (select group_concat(concat_ws(' ', 'modify', quoted, column_type,
    concat('collate ', collation_name), if(required, 'not null', 'null'), concat('default ', fallback),
    extra, 'comment', quote(remark),
    (select concat('check (', check_clause, ')') from information_schema.check_constraints
    /*!80016 , (select '' table_name, '' level) l */ where constraint_schema = 'demo'
    and table_name = 'delsert_new_1064873e676c' and level = 'Column'
      and constraint_name = cast(kept.column_name as binary))))
  from (select b.quoted, b.column_name, b.column_type, t.column_comment as remark, b.collation_name as own_collation,
    if(b.collation_name in (@@collation_connection, (select table_collation from information_schema.tables
        where table_schema = 'demo' and table_name = 'delsert_new_1064873e676c')),
      coalesce(t.collation_name, b.collation_name), b.collation_name) as collation_name,
    b.is_nullable = 'NO' or t.is_nullable = 'NO'
      and not instr(@made, hex(crc32(cast(concat('not null ', t.column_name) as char)))) as required,
    if(instr(@made, hex(crc32(cast(concat_ws(' ', 'default', t.column_name, t.column_default, t.extra) as char))))
      or t.column_default regexp '^[0.'']*$' and b.data_type regexp 'date|time|json'
      or t.column_default regexp '^''*$' and b.numeric_precision is not null,
      null, case when @mariadb then nullif(t.column_default, 'NULL')
      when t.extra like 'DEFAULT%' and t.column_default not like 'CURRENT_TIMESTAMP%'
        then concat('(', replace(t.column_default, '\\''', ''''), ')')
      when t.extra like 'DEFAULT%' or t.data_type regexp '^bit|binary' and t.column_default <> ''
        then t.column_default
      when t.column_default is not null then quote(t.column_default) end) as fallback,
    if(instr(@made, hex(crc32(cast(concat_ws(' ', 'default', t.column_name, t.column_default, t.extra) as char))))
      or ifnull(t.generation_expression, '') <> '',
      '', replace(replace(t.extra, 'DEFAULT_GENERATED', ''), ',', '')) as extra
    from (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'raw_orders'
      and extra not like 'auto%invisible' limit 4096) as t
    join (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'delsert_new_1064873e676c'
      and extra not like 'auto%invisible' limit 4096) as b using (id)
    where coalesce(b.column_default, 'NULL') = 'NULL' and b.extra = '') as kept
  where required or fallback is not null or extra <> '' or remark <> '' or collation_name <> own_collation);
set @hidden_key = (select 'drop primary key, drop my_row_id' from information_schema.columns
  where table_schema = 'demo' and table_name = 'delsert_new_1064873e676c'
    and column_name = 'my_row_id' and extra like '%INVISIBLE' and @carried like '%add primary key%');
set @changes = concat_ws(',', @options, @attributes, @hidden_key, @carried);
set @sql = if(@ok and @later and @changes <> '', concat('alter table `demo`.`delsert_new_1064873e676c` ', @changes),
  'do 0');
prepare step from @sql; execute step; execute verify;

-- Load the file's rows.
insert into `demo`.`delsert_new_1064873e676c` values
(1, 1, '2024-03-01 09:15:00', 'shipped'),
(2, 2, '2024-03-01 11:30:00', 'shipped'),
(3, 1, '2024-03-02 16:40:00', 'placed');
execute verify;

-- Swap the new relation in. This commits its rows.
set @sql = if(@ok, concat('rename table ', case
    when @later then '`demo`.`raw_orders` to `demo`.`delsert_old_1064873e676c`, '
    when @exists then '`demo`.`raw_orders` to `demo`.`delsert_old_view_1064873e676c`, '
    else '' end, '`demo`.`delsert_new_1064873e676c` to `demo`.`raw_orders`'), 'do 0');
set @sql = replace(@retried, '?', @sql), lock_wait_timeout = 3;
prepare step from @sql; execute step; execute verify; set lock_wait_timeout = @wait;

-- Take back what the project granted on the old relation.
set @sql = if(@ok and @stale <> '', concat('revoke all on `demo`.`raw_orders` from ', replace(@stale, '@''''', '')),
  'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @partly_stale <> '', concat('revoke ', replace(@partly_stale, '@''''', '')), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Commit and clean up.
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step; set autocommit = 1;
drop table if exists `demo`.`delsert_new_1064873e676c`, `demo`.`delsert_old_1064873e676c`;
drop view if exists `demo`.`delsert_old_view_1064873e676c`;
do release_lock('delsert_lock_1064873e676c');
-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem, 'raw_orders failed; see the first error'), ',', ';'));
