-- delsert snapshot 1
-- node: "model.shop.customers"
-- relation: "demo.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"int","name":"longtext"}
-- digests: ["6f9dc4f9","2dc39e78"]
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
set @rebuilt_next = '';
set session transaction isolation level read committed;
set @ok = @ok and get_lock('delsert_lock_0deca0a50d62', 31536000) <=> 1;
set @sql = if(@ok and not exists (select 1 from information_schema.schemata where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
drop table if exists `demo`.`delsert_old_0deca0a50d62`;
drop view if exists `demo`.`delsert_new_view_0deca0a50d62`, `demo`.`delsert_old_view_0deca0a50d62`;
set @kind = coalesce((select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where table_schema = 'demo' and table_name = 'customers'), '');
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0;
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed, concat(''customers: the columns of demo.raw_customers have changed since the compile; ''
 , ''probe again and recompile'') as message
where (select count(*) <> 3
  or count(case when lower(a.col_name) in (''id'', ''name'', ''email'') then 1 end) <> 3
  from (select convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,
    cast(column_type as char) as col_type, ordinal_position as col_position
    from information_schema.columns where table_schema = ''demo'' and table_name = ''raw_customers'' and extra not like ''auto%invisible'') as a)
) as checked)', 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null;
set @options = coalesce((select cast(concat(''/*M! , 'algorithm = ', algorithm */,
    if(definer = current_user(), '', concat(' definer = ',
      quote(left(definer, char_length(definer) - 1 - char_length(host))),
      if(host = '', '', concat('@', quote(host))))), ' sql security ', security_type) as char)
  from (select v.*, substring_index(definer, '@', -1) as host from information_schema.views as v
    where table_schema = 'demo' and table_name = 'customers') as v), ''),
  @checked = coalesce((select cast(concat(' with ', check_option, ' check option') as char)
    from information_schema.views where table_schema = 'demo' and table_name = 'customers' and check_option <> 'NONE'), '');
set @sql = if(@ok, concat('create ', @options, ' view `demo`.`delsert_new_view_0deca0a50d62` as
-- Everything but the e-mail address.
select id, name
from `demo`.`raw_customers`
', @checked), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- A check that always holds lists what the project made, each thing by its checksum. A view has it as a filter.
set @made = coalesce((select group_concat(clause) from (select constraint_name, cast(check_clause as char) as clause from (
      select * from information_schema.check_constraints
      where constraint_schema = 'demo' /*M! and table_name = 'customers' */) as c
    /*!80016 join information_schema.table_constraints using (constraint_schema, constraint_name)
    where table_name = 'customers' and constraint_type = 'CHECK'
      and (enforced = 'YES' or check_clause like '%delsert made%') */) as checks where clause like '%delsert made%'),
  (select cast(regexp_substr(view_definition, 'delsert made[ 0-9A-F]*') as char) from information_schema.views
    where table_schema = 'demo' and table_name = 'customers'), '');
set @sql = if(@ok and @kind = 'table', 'set @problem = (select message from (
select 1 as failed, concat(''rebuilding demo.customers would lose '', group_concat(name separator '', '')
 , ''; drop that first'') as message
from (
  select concat(''the foreign key of '', table_name) as name from information_schema.referential_constraints
  where unique_constraint_schema = ''demo'' and referenced_table_name = cast(''customers'' as binary)
    and (table_name <> ''customers'' or constraint_schema <> ''demo'')
  union all select trigger_name from information_schema.triggers
  where event_object_schema = ''demo'' and event_object_table = ''customers''
) as offending having count(name) > 0
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
select group_concat('drop ', t.quoted), group_concat(t.quoted) into @dropped, @lost
  from (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'customers' and extra not like 'auto%invisible') as t
  left join (select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where table_schema = 'demo' and table_name = 'delsert_new_view_0deca0a50d62' and extra not like 'auto%invisible') as b using (id) where b.quoted is null;
set @sql = if(@ok and @lost <> '', 'set @problem = (select message from (
select 1 as failed, concat(''demo.customers cannot lose a column under ''
 , group_concat(name separator '', ''), ''; change that first'') as message
from (
  select concat(''the view '', v.table_schema, ''.'', v.table_name, '', which reads '', t.quoted) as name
  from (select table_schema, table_name, cast(view_definition as char) as body from information_schema.views
        where instr(view_definition, ''`demo`.`customers`'')) as v
  join (select c.*, cast(lower(column_name) as binary) as id, concat(''`'', replace(column_name, ''`'', ''``''), ''`'') as quoted
    from information_schema.columns as c where table_schema = ''demo'' and table_name = ''customers'' and extra not like ''auto%invisible'') as t on instr(cast(@lost as binary), t.quoted)
  where not instr(@rebuilt_next, cast(concat('' '', v.table_schema, ''.'', v.table_name, '' '') as binary))
    and (instr(body, concat(''`demo`.`customers`'', ''.'', t.quoted))
      or instr(body, concat(''`'', substring_index(substring_index(substring_index(
           body, concat(''`demo`.`customers`'', '' `''), 2), concat(''`demo`.`customers`'', '' `''), -1), ''`'', 1), ''`.'', t.quoted))
      or instr(body, concat(''`'', substring_index(substring_index(
           body, concat(''`demo`.`customers`'', '' `''), -1), ''`'', 1), ''`.'', t.quoted)))
) as offending having count(name) > 0
) as checked)', 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
-- Privileges go by a table's name, so those that the project gave have to be taken back.
select group_concat(if(others, null, grantee)),
  concat(max(if(others, own, null)), ' on ', '`demo`.`customers`', ' from ', group_concat(if(others, grantee, null))),
  if(count(distinct if(others, own, null)) > 1, 'demo.customers: several users hold both its hooks'' privileges and others; set `grants`', @problem)
into @stale, @partly_stale, @problem from (
  select grantee, sum(not is_own) as others, group_concat(if(is_own, privilege, null) order by privilege) as own
  from (select granted.*, instr(@made, hex(crc32(cast(concat(grantee, privilege) as char)))) > 0 as is_own
    from (select grantee, privilege_type as privilege, is_grantable from information_schema.table_privileges where table_schema = 'demo' and table_name = 'customers'
    union all select grantee, concat(privilege_type, ' (`', replace(column_name, '`', '``'), '`)'), is_grantable
    from information_schema.column_privileges where table_schema = 'demo' and table_name = 'customers') as granted) as judged
  group by grantee having own is not null) as grantees;
set @ok = @ok and @problem is null;
set @this = '`demo`.`delsert_new_view_0deca0a50d62`', @this_name = 'delsert_new_view_0deca0a50d62';
set @sql = if(@ok, replace(@patiently, '?', concat('rename table ', if(@kind = '', '', concat('`demo`.`customers`', ' to ',
  if(@kind = 'view', '`demo`.`delsert_old_view_0deca0a50d62`', '`demo`.`delsert_old_0deca0a50d62`'), ', ')),
  @this, ' to ', '`demo`.`customers`')), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait;
set @sql = if(@ok and @stale <> '', concat('revoke all on `demo`.`customers` from ', replace(@stale, '@''''', '')), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok and @partly_stale <> '', concat('revoke ', replace(@partly_stale, '@''''', '')), 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null;
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1;
drop table if exists `demo`.`delsert_old_0deca0a50d62`;
drop view if exists `demo`.`delsert_new_view_0deca0a50d62`, `demo`.`delsert_old_view_0deca0a50d62`;
do release_lock('delsert_lock_0deca0a50d62');
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat('customers', ' failed; see the first error')), ',',
  ';'));
