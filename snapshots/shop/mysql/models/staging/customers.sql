-- delsert snapshot 1
-- node: "model.shop.customers"
-- target: "mysql"
-- relation: "demo.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"int","name":"longtext"}
-- digests: ["6f9dc4f9","ec515c3f"]
-- generator: 2
-- config: {}
-- builds: {"kind":"view","schema":"demo","name":"customers"}
-- queries: [{"runs":"all","at":[[4031,81]],"sum":"4ab7aca7"}]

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
set @ok = @ok and get_lock('delsert_lock_0deca0a50d62', 31536000);
set @sql = if(@ok and not exists (select 1 from information_schema.schemata
  where schema_name = 'demo'), 'create schema if not exists `demo`', 'do 0');
prepare step from @sql; execute step; execute verify;
drop table if exists `demo`.`delsert_old_0deca0a50d62`;
drop view if exists `demo`.`delsert_new_view_0deca0a50d62`, `demo`.`delsert_old_view_0deca0a50d62`;
select max(table_type <> 'VIEW') <=> 1, count(*), max(engine) into @later, @exists, @engine
from information_schema.tables where table_schema = 'demo' and table_name = 'customers';
set autocommit = 0;

-- Refuse a database that has changed since the compile.
set @sql = if(@ok, 'set @problem = (select message from (
select 1 as failed,
  concat(''customers: the columns of demo.raw_customers have changed; use compile --staged or probe again. Changes: '',
  group_concat(name separator '', '')) as message
from (
with known (col) as (select ''id'' union all select ''name'' union all select ''email''),
  listed as (select lower(a.col_name) as col from (select distinct convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,
    cast(column_type as char) as col_type, ordinal_position as col_position
    from information_schema.columns
    where table_schema = ''demo'' and table_name = ''raw_customers''
      and extra not like ''auto%invisible'') as a)
select concat(''added '', col) as name from listed where col not in (select col from known)
union select case when exists (select 1 from listed) then concat(''removed '', col) else ''it does not exist'' end
  from known where col not in (select col from listed)
) as offending having count(name) > 0
) as checked)', 'do 0');
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @code = 0; prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @ok = @ok and @rows >= 0, @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
execute verify;
select @problem as ` ` from dual where length(@problem) > 190 and not @problem <=> @printed;
set @printed = @problem;

-- The view keeps its algorithm, definer, security and check option.
set @options = coalesce((select cast(concat(ifnull(concat('algorithm = ', algorithm), ''),
    if(definer = current_user(), '', concat(' definer = ',
      quote(left(definer, char_length(definer) - 1 - char_length(host))),
      if(host = '', '', concat('@', quote(host))))), ' sql security ', security_type) as char)
  from (select v.*, substring_index(definer, '@', -1) as host /*!80000 , null as algorithm */
    from information_schema.views as v
    where table_schema = 'demo' and table_name = 'customers') as v), '');
set @checked = coalesce((select cast(concat(' with ', check_option, ' check option') as char)
  from information_schema.views
  where table_schema = 'demo' and table_name = 'customers' and check_option <> 'NONE'), '');

-- Make the new view beside the stored one.
set @query = '
-- Everything but the e-mail address.
select id, name
from `demo`.`raw_customers`
';
set @sql = if(@ok, concat('create ', @options, ' view `demo`.`delsert_new_view_0deca0a50d62` as',
    @query, @checked), 'do 0');
prepare step from @sql; execute step; execute verify;

-- The stored relation may have nothing from others that the new one cannot take.
set @it = 'customers';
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
set @blocking = (select group_concat(trigger_name separator ', ') from information_schema.triggers
  where event_object_schema = 'demo' and event_object_table = 'customers');
-- MariaDB opens every table to find foreign keys, and they need an index.
set @referrers = if(@unreferenced is not true and exists (select 1 from information_schema.statistics
    where table_schema = 'demo' and table_name = 'customers'),
  (select group_concat('the foreign key of ', table_name separator ', ')
    from information_schema.referential_constraints
    where unique_constraint_schema = 'demo'
      and referenced_table_name = cast('customers' as binary)
      and (table_name <> 'customers' or constraint_schema <> 'demo')), null);
execute verify;
set @problem = if(@ok and @later, concat('rebuilding demo.customers would lose ',
  nullif(cast(concat_ws(', ', @referrers, @blocking) as char), ''), '; drop that first'), @problem);
execute verify;

-- Find the columns that the new relation lacks.
set @lost = (select group_concat(t.quoted)
  from (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'customers'
      and extra not like 'auto%invisible' limit 4096) as t
  left join (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'delsert_new_view_0deca0a50d62'
      and extra not like 'auto%invisible' limit 4096) as b using (id)
  where b.quoted is null);

-- No other view may read a column that is lost, by the relation's name or by an alias.
set @target = '`demo`.`customers`';
set @aliased = concat(@target, ' `');
set @problem = if(@ok and @lost <> '', (
  select concat('demo.customers cannot lose a column under ',
    group_concat(name separator ', '), '; change that first')
  from (
    select concat('the view ', v.table_schema, '.', v.table_name, ', which reads ', t.quoted) as name
    from (select table_schema, table_name, cast(view_definition as char) as body
      from information_schema.views where instr(view_definition, @target)) as v
    join (select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where table_schema = 'demo' and table_name = 'customers'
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
  concat(max(if(others, own, null)), ' on ', '`demo`.`customers`',
    ' from ', group_concat(if(others, grantee, null))),
  if(count(distinct if(others, own, null)) > 1, concat('demo.customers',
    ': several users hold both its hooks'' privileges and others; set `grants`'), @problem)
into @stale, @partly_stale, @problem from (
  select grantee, sum(not is_own) as others, group_concat(if(is_own, privilege, null) order by privilege) as own
  from (select granted.*, instr(@made, hex(crc32(cast(concat(grantee, privilege) as char)))) > 0 as is_own
    from (select grantee, privilege_type as privilege, is_grantable from information_schema.table_privileges
      where table_schema = 'demo' and table_name = 'customers'
      union all select grantee, concat(privilege_type, ' (`', replace(column_name, '`', '``'), '`)'),
        is_grantable from information_schema.column_privileges
      where table_schema = 'demo' and table_name = 'customers') as granted) as judged
  group by grantee having own is not null) as grantees;
execute verify;

-- A view that is already right stays. The catalog blurs strings, so it proves that only of a view with none.
set @is_same = (select count(definition) = 2 and count(distinct definition) = 1 from (
  select if(view_definition = '' or instr(view_definition, '''') or instr(view_definition, '0x'), null,
    cast(concat_ws(' ', view_definition, collation_connection, columns) as binary)) as definition
  from (select view_definition, collation_connection, (select group_concat(quote(column_name) order by ordinal_position)
        from information_schema.columns where table_schema = 'demo' and table_name = 'customers') as columns
      from information_schema.views where table_schema = 'demo' and table_name = 'customers'
    union all select view_definition, collation_connection, (select group_concat(quote(column_name)
        order by ordinal_position) from information_schema.columns where table_schema = 'demo'
          and table_name = 'delsert_new_view_0deca0a50d62')
      from information_schema.views where table_schema = 'demo'
        and table_name = 'delsert_new_view_0deca0a50d62') as both_views) as compared);
execute verify;

-- Swap the new relation in. This commits its rows.
set @sql = if(@ok and @is_same is not true, concat('rename table ', case
    when @later then '`demo`.`customers` to `demo`.`delsert_old_0deca0a50d62`, '
    when @exists then '`demo`.`customers` to `demo`.`delsert_old_view_0deca0a50d62`, '
    else '' end, '`demo`.`delsert_new_view_0deca0a50d62` to `demo`.`customers`'), 'do 0');
set @sql = replace(@retried, '?', @sql), lock_wait_timeout = 3;
prepare step from @sql; execute step; execute verify; set lock_wait_timeout = @wait;

-- Take back what the project granted on the old relation.
set @sql = if(@ok and @stale <> '', concat('revoke all on `demo`.`customers` from ', replace(@stale, '@''''', '')),
  'do 0');
prepare step from @sql; execute step; execute verify;
set @sql = if(@ok and @partly_stale <> '', concat('revoke ', replace(@partly_stale, '@''''', '')), 'do 0');
prepare step from @sql; execute step; execute verify;

-- Commit and clean up.
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step; set autocommit = 1;
drop table if exists `demo`.`delsert_old_0deca0a50d62`;
drop view if exists `demo`.`delsert_new_view_0deca0a50d62`, `demo`.`delsert_old_view_0deca0a50d62`;
do release_lock('delsert_lock_0deca0a50d62');
-- SIGNAL needs a routine, so fail with a bad sql_mode.
set sql_mode = if(@ok, @@sql_mode, replace(ifnull(@problem, 'customers failed; see the first error'), ',', ';'));
