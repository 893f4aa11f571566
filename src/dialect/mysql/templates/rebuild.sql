What a rebuild keeps of the stored relation. `t` is one of its columns, and `b` its namesake in the new one.

--- checks
(select constraint_name, cast(check_clause as char) as clause from information_schema.check_constraints
      /*!80016 join information_schema.table_constraints using (constraint_schema, constraint_name) */
      where constraint_schema = {{schema_text}} and table_name = @it
      /*!80016 and constraint_type = 'CHECK' and (enforced = 'YES' or check_clause like '%delsert made%') */)

--- recall
-- A check that always holds lists what the project made, each thing by its checksum. A view has it as a filter.
set @made = coalesce(
  (select group_concat(clause) from {{checks}} as checks
    where clause like '%delsert made%'),
  (select cast(regexp_substr(view_definition, 'delsert made[ 0-9A-F]*') as char) from information_schema.views
    where table_schema = {{schema_text}} and table_name = @it), '')

--- traits

select group_concat(mark separator ' '), group_concat(nullif(clause, '')),
  group_concat(if(clause is null, name, null))
into @marks, @carried, @blocking
from (select hex(crc32(name)) as mark, name, clause from (
  select cast(concat(head, ' (', parts, ')') as char) as name,
    cast(case{{remade_index}}
      when is_plain then concat('add ', head, ' (', parts, ') comment ', quote(remark)) end as char) as clause
  from (select index_name, max(index_comment) as remark, min(column_name is not null) as is_plain,
      if(index_name = 'PRIMARY', 'primary key', concat(case
        when max(index_type) in ('FULLTEXT', 'SPATIAL') then max(index_type)
        when max(non_unique) = 0 then 'unique'
        else 'index' end, ' `', replace(index_name, '`', '``'), '`')) as head,
      group_concat('`', replace(coalesce(column_name, ''), '`', '``'), '`',
        if(sub_part is null or index_type = 'SPATIAL', '', concat('(', sub_part, ')')),
        if(collation <=> 'D', ' desc', '') order by seq_in_index) as parts
    from information_schema.statistics where {{is_it}}
      and index_name not like 'delsert%' and not column_name <=> 'my_row_id'
    group by index_name) as indexes
  union all select concat('the check ', clause), case{{remade_constraint}}
      when version() like '%MariaDB%' then concat('add constraint ',
        if(constraint_name like 'CONSTRAINT%', '', concat('`', replace(constraint_name, '`', '``'), '`')),
        ' check (', clause, ')')
      when length(clause) = char_length(clause) and not instr(clause, '\\\\')
        then concat('add check (', replace(clause, '\\''', ''''), ')') end
    from {{checks}} as checks
    where clause not like '%delsert made%'
  union all select cast(concat('the foreign key on ', group_concat(column_name order by ordinal_position)) as char),
      {{foreign_key}}
    from information_schema.key_column_usage where {{is_it}}
      and referenced_column_name is not null group by constraint_name
  union all select cast(concat('the trigger ', trigger_name) as char), null
    from information_schema.triggers where event_object_schema = {{schema_text}} and event_object_table = @it
  union all select 'its partitions', null from information_schema.tables
    where {{is_it}} and create_options like '%partitioned%'
  union all select 'its system versioning', null from information_schema.tables
    where {{is_it}} and table_type like 'SYSTEM V%'
  union all select cast(concat('not null ', column_name) as char), '' from information_schema.columns
    where {{is_it}} and is_nullable = 'NO'
  union all select {{default_name}}, ''
    from information_schema.columns as t
    where {{is_it}} and (column_default <> 'NULL' or extra <> '')
  union all select cast(concat(grantee, privilege) as char), ''
    from {{privileges}} as granted
    where @it = {{identifier_text}}
) as traits) as marked
where not instr(@known, concat(' ', mark, ' '))

--- default_name
cast(concat_ws(' ', 'default', t.column_name, t.column_default, t.extra) as char)

--- record
alter table {{table}}
  add check ('delsert made {{marks}} ' is not null) /*!80016 not enforced */

--- referrers
-- MariaDB opens every table to find foreign keys, and they need an index.
set @referrers = if(@unreferenced is not true and exists (select 1 from information_schema.statistics
    where {{is_target}}),
  (select group_concat('the foreign key of ', table_name separator ', ')
    from information_schema.referential_constraints
    where unique_constraint_schema = {{schema_text}}
      and {{refers_to_target}}
      and (table_name <> {{identifier_text}} or constraint_schema <> {{schema_text}})), null);
execute verify

--- triggers
set @blocking = (select group_concat(trigger_name separator ', ') from information_schema.triggers
  where event_object_schema = {{schema_text}} and event_object_table = {{identifier_text}})

--- lost_columns

-- Find the columns that the new relation lacks.
set @lost = (select group_concat(t.quoted)
  from {{stored}} as t
  left join {{brought}} as b using (id)
  where b.quoted is null)

--- broken_views
    select concat('the view ', v.table_schema, '.', v.table_name, ', which reads ', t.quoted) as name
    from (select table_schema, table_name, cast(view_definition as char) as body
      from information_schema.views where instr(view_definition, @target)) as v
    join {{stored}} as t on instr(cast(@lost as binary), t.quoted)
    where not instr(@rebuilt_next, cast(concat(' ', v.table_schema, '.', v.table_name, ' ') as binary))
      and (instr(body, concat(@target, '.', t.quoted))
        or instr(body, concat('`', substring_index(substring_index(
          substring_index(body, @aliased, 2), @aliased, -1), '`', 1), '`.', t.quoted))
        or instr(body, concat('`', substring_index(substring_index(body, @aliased, -1), '`', 1), '`.', t.quoted)))

--- carry

-- The new table takes the options, column attributes and indexes that others gave to the old one.
-- MySQL would show the auto_increment of up to a day ago.
set @options = null /*!80003 , information_schema_stats_expiry = 0 */;
set @options = (select concat('engine ', engine, ' collate ', table_collation, ' ',
    replace(create_options, 'partitioned', ''), coalesce(concat(' auto_increment ', auto_increment), ''),
    ' comment ', quote(table_comment))
  from information_schema.tables
  where {{is_target}}
    and (auto_increment > 1 or (engine, table_collation, create_options, table_comment) not in (
      select engine, table_collation, create_options, table_comment from information_schema.tables
      where {{is_new}})));
set @attributes = (select group_concat(concat_ws(' ', 'modify', quoted, column_type,
    concat('collate ', collation_name), if(required, 'not null', 'null'), concat('default ', fallback),
    extra, 'comment', quote(remark),
    {{column_check}}))
  from (select b.quoted, b.column_name, b.column_type, t.column_comment as remark, b.collation_name as own_collation,
    if(b.collation_name in (@@collation_connection, (select table_collation from information_schema.tables
        where {{is_new}})),
      coalesce(t.collation_name, b.collation_name), b.collation_name) as collation_name,
    b.is_nullable = 'NO' or t.is_nullable = 'NO'
      and not instr(@made, hex(crc32(cast(concat('not null ', t.column_name) as char)))) as required,
    if(instr(@made, hex(crc32({{default_name}})))
      or t.column_default regexp '^[0.'']*$' and b.data_type regexp 'date|time|json'
      or t.column_default regexp '^''*$' and b.numeric_precision is not null,
      null, {{default}}) as fallback,
    if(instr(@made, hex(crc32({{default_name}})))
      or {{is_generated}},
      '', {{extra}}) as extra
    from {{stored}} as t
    join {{brought}} as b using (id)
    where coalesce(b.column_default, 'NULL') = 'NULL' and b.extra = '') as kept
  where required or fallback is not null or extra <> '' or remark <> '' or collation_name <> own_collation);
set @hidden_key = (select 'drop primary key, drop my_row_id' from information_schema.columns
  where {{is_new}}
    and column_name = 'my_row_id' and extra like '%INVISIBLE' and @carried like '%add primary key%');
set @changes = concat_ws(',', @options, @attributes, @hidden_key, @carried)

--- view_options

-- The view keeps its algorithm, definer, security and check option.
set @options = coalesce((select cast(concat(ifnull(concat('algorithm = ', algorithm), ''),
    if(definer = current_user(), '', concat(' definer = ',
      quote(left(definer, char_length(definer) - 1 - char_length(host))),
      if(host = '', '', concat('@', quote(host))))), ' sql security ', security_type) as char)
  from (select v.*, substring_index(definer, '@', -1) as host /*!80000 , null as algorithm */
    from information_schema.views as v
    where {{is_target}}) as v), '');
set @checked = coalesce((select cast(concat(' with ', check_option, ' check option') as char)
  from information_schema.views
  where {{is_target}} and check_option <> 'NONE'), '')

--- same_view

-- A view that is already right stays. The catalog blurs strings, so it proves that only of a view with none.
set @is_same = (select count(definition) = 2 and count(distinct definition) = 1 from (
  select if(view_definition = '' or instr(view_definition, '''') or instr(view_definition, '0x'), null,
    cast(concat_ws(' ', view_definition, collation_connection, columns) as binary)) as definition
  from (select view_definition, collation_connection, (select group_concat(quote(column_name) order by ordinal_position)
        from information_schema.columns where {{is_target}}) as columns
      from information_schema.views where {{is_target}}
    union all select view_definition, collation_connection, (select group_concat(quote(column_name)
        order by ordinal_position) from information_schema.columns where {{is_new}})
      from information_schema.views where {{is_new}}) as both_views) as compared);
execute verify

--- privileges
(select grantee, privilege_type as privilege, is_grantable from information_schema.table_privileges
      where {{is_target}}
      union all select grantee, concat(privilege_type, ' (`', replace(column_name, '`', '``'), '`)'),
        is_grantable from information_schema.column_privileges
      where {{is_target}})

--- grantees

-- The config names every privilege, so take back those that are there.
select group_concat(distinct grantee), group_concat(distinct if(is_grantable = 'YES', grantee, null))
into @grantees, @grantors
from {{privileges}} as granted

--- stale_grants

-- Privileges go by a table's name, so those that the project gave have to be taken back after the swap.
select group_concat(if(others, null, grantee)),
  concat(max(if(others, own, null)), ' on ', {{target_text}},
    ' from ', group_concat(if(others, grantee, null))),
  if(count(distinct if(others, own, null)) > 1, concat({{shown}},
    ': several users hold both its hooks'' privileges and others; set `grants`'), @problem)
into @stale, @partly_stale, @problem from (
  select grantee, sum(not is_own) as others, group_concat(if(is_own, privilege, null) order by privilege) as own
  from (select granted.*, instr(@made, hex(crc32(cast(concat(grantee, privilege) as char)))) > 0 as is_own
    from {{privileges}} as granted) as judged
  group by grantee having own is not null) as grantees;
execute verify
