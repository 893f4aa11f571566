Each section is one or more statements, or a part of one. {{name}} is filled in by the Rust files beside this one.

--- begin
set names utf8mb4{{collate}};
set session group_concat_max_len = 1073741824,
  sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null

--- lock
set session transaction isolation level read committed;
set @ok = @ok and get_lock({{lock}}, 31536000) <=> 1

--- inspect
set @kind = coalesce({{kind}}, '')

--- transaction
-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.
set autocommit = 0

--- patience
-- Readers queue behind DDL that waits for a lock, so it waits only briefly. MariaDB can try again.
set @wait = @@lock_wait_timeout, @patiently = if(version() not like '%MariaDB%', '?', 'begin not atomic
  attempts: for attempt in 1 .. 300 do begin
    declare exit handler for 1205 if attempt = 300 or sleep(1) then resignal; end if; ?
    ; leave attempts;
  end; end for; end')

--- ddl
set @sql = if(@ok{{when}}, replace(@patiently, '?', {{query}}), 'do 0'),
  lock_wait_timeout = if(@patiently = '?', 3, 1);
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0, @sql = null, lock_wait_timeout = @wait

--- step
set @sql = if(@ok{{when}}, {{query}}, 'do 0');
prepare step from @sql; execute step; set @ok = @ok and row_count() >= 0 and @problem is null, @sql = null

--- reading_step
set @sql = if(@ok{{when}}, {{query}}, 'do 0');
prepare step from @sql; execute step; set @ok = @ok and @@error_count = 0 and @problem is null, @sql = null

--- strict
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok{{when}}, {{query}}, 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count;
get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null

--- empty
concat({{head}}, ' as with model as (', @query, ')
  select * from (select * from model union all select model.*
    from (select 1) as one left join model on false) as shape limit 0')

--- end
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1

--- raise
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat({{name}}, ' failed; see the first error')), ',',
  ';'))

--- columns
(select c.*, cast(lower(column_name) as binary) as id, concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c where {{is_table}}{{visible}})

--- pairs
{{stored}} as t
  {{join}} {{brought}} as b using (id)

--- default
case when version() like '%MariaDB%' then nullif(t.column_default, 'NULL')
      when t.extra like 'DEFAULT%' and t.column_default not like 'CURRENT_TIMESTAMP%'
        then concat('(', replace(t.column_default, '\\''', ''''), ')')
      when t.extra like 'DEFAULT%' or t.data_type regexp '^bit|binary' and t.column_default <> '' then t.column_default
      when t.column_default is not null then quote(t.column_default) end

--- extra
replace(replace(t.extra, 'DEFAULT_GENERATED', ''), ',', '')

--- column_check
''/*M! , coalesce((select concat(' check (', check_clause, ')') from information_schema.check_constraints
      where constraint_schema = {{schema_text}} and table_name = {{table}}
        and level = 'Column' and constraint_name = cast({{of}}.column_name as binary)), '') */

--- attributes
coalesce(concat(' collate ', t.collation_name), ''), if(t.is_nullable = 'NO', ' not null', ' null'),
    coalesce(concat(' default ', {{default}}), ''),
    ' ', {{extra}}, ' comment ', quote({{comment}}), {{column_check}}

--- is_generated
t.extra regexp '(virtual|stored|persistent) generated'

--- not_transactional
  select engine as name from information_schema.tables where {{is_target}} and engine <> 'InnoDB'

--- widen
-- A column widens where the batch needs that, and keeps its attributes.
set @changes = (select group_concat('modify ', t.quoted, ' ', wider, {{attributes}})
  from (select t.*, case
    {{rules}}
    end as wider from {{pairs}}) as t
  where wider <> column_type and not {{is_generated}})

--- add
set @added = (select group_concat('add ', b.quoted, ' ', b.column_type,
  coalesce(concat(' collate ', b.collation_name), '')
    order by b.ordinal_position)
  from {{right_pairs}} where t.quoted is null);
set @changes = concat_ws(',', @changes, @added)

--- lose
select group_concat('drop ', t.quoted), group_concat(t.quoted) into @dropped, @lost
  from {{left_pairs}} where b.quoted is null

--- narrowed_keys
  select concat('the unique index ', index_name) as name from information_schema.statistics
  where {{is_target}} and non_unique = 0 group by index_name
  having sum(instr(cast(@lost as binary), concat('`', replace(column_name, '`', '``'), '`')) > 0) between 1
    and count(*) - 1

--- broken_views
  select concat('the view ', v.table_schema, '.', v.table_name, ', which reads ', t.quoted) as name
  from (select table_schema, table_name, cast(view_definition as char) as body from information_schema.views
        where instr(view_definition, {{target_text}})) as v
  join {{stored}} as t on instr(cast(@lost as binary), t.quoted)
  where not instr(@rebuilt_next, cast(concat(' ', v.table_schema, '.', v.table_name, ' ') as binary))
    and (instr(body, concat({{target_text}}, '.', t.quoted))
      or instr(body, concat('`', substring_index(substring_index(substring_index(
           body, concat({{target_text}}, ' `'), 2), concat({{target_text}}, ' `'), -1), '`', 1), '`.', t.quoted))
      or instr(body, concat('`', substring_index(substring_index(
           body, concat({{target_text}}, ' `'), -1), '`', 1), '`.', t.quoted)))

--- wider_text
when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'
  and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type)

--- wider_number
when t.data_type regexp '^(tiny|small|medium|big)?int' and b.data_type regexp '^(tiny|small|medium|big)?int'
  and b.numeric_precision > t.numeric_precision
      and (t.column_type like '%unsigned') = (b.column_type like '%unsigned') then b.column_type
    when b.data_type = 'decimal' and t.data_type regexp 'int$|decimal'
      and (b.numeric_scale > t.numeric_scale
        or b.numeric_precision - b.numeric_scale > t.numeric_precision - t.numeric_scale)
      then concat('decimal(', least(65, greatest(t.numeric_precision - t.numeric_scale,
        b.numeric_precision - b.numeric_scale)
                  + greatest(t.numeric_scale, b.numeric_scale)), ',', greatest(t.numeric_scale, b.numeric_scale), ')')
    when b.data_type regexp 'double|float' and t.data_type regexp '^(tiny|small|medium)?int|float' then 'double'
    when t.column_type regexp '^(var)?binary[(]0[)]' then b.column_type
    when b.data_type = 'datetime' and t.data_type regexp '^date'
      and b.datetime_precision > coalesce(t.datetime_precision, -1) then b.column_type

--- retype
-- The batch takes the stored types, so that keys compare in those. No value may change on the way.
select group_concat(if(t.quoted is null or {{is_generated}}, null, b.quoted) order by b.ordinal_position),
  group_concat(if(t.column_type <> b.column_type or t.collation_name <> b.collation_name, concat(
    'modify ', b.quoted, ' ', t.column_type, coalesce(concat(' collate ', t.collation_name), ''), ' null'), null))
into @columns, @changes from {{right_pairs}};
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
into @retyped, @copied, @changed from {{pairs}}
where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')

--- key_index
-- An index on the key, once the table is large. A prefix keeps text of any length within the index's limit.
set @changes = (
  select concat('add index {{name}} (',
    group_concat(quoted, if(character_maximum_length > 64, '(64)', '') order by field(id, {{names}})), ')')
  from {{stored}} as t
  where id in ({{names}}) and data_type regexp '^(tiny|small|medium|big)?int|decimal|char|text|date|time|binary'
  having count(*) = {{count}} and not exists (
    select 1 from information_schema.statistics where {{is_target}} and seq_in_index <= {{count}} group by index_name
    having min(lower(column_name) in ({{names}})) and (count(*) = {{count}} or max(non_unique) = 0)))

--- keyless_digest
set @digest = (select concat('sha2(concat(', group_concat('quote(cast(', t.quoted,
    if(t.data_type = 'float', ' + 0e0', ''), ' as binary))'), '), 256)')
  from {{stored}} as t where instr(cast(@columns as binary), t.quoted))

--- keyless_rows
set @problem = (select {{message}} from (
    select {{digest}} as digest, 1 as surplus from {{target}} as DBT_INTERNAL_DEST where {{replaced}}
    union all select {{digest}}, -1 from {{batch}} where {{keyless}}
  ) as keyless group by digest having sum(surplus) > 0 limit 1)

--- cascades
set @cascades = (select group_concat(' when (select count(*) from ', child, ' where ', refers, ') > ',
    if(child = cast({{target_text}} as binary), concat('(select count(*) from doomed where ', refers, ')'), 0),
    ' then ', quote(child) separator '')
  from (select concat('`', replace(k.table_schema, '`', '``'), '`.`', replace(k.table_name, '`', '``'), '`') as child,
      concat('(', group_concat('`', replace(k.column_name, '`', '``'), '`' order by k.ordinal_position),
        ') in (select ',
        group_concat('`', replace(k.referenced_column_name, '`', '``'), '`' order by k.ordinal_position),
          ' from doomed)') as refers
    from information_schema.referential_constraints as r
    join information_schema.key_column_usage as k using (constraint_schema, constraint_name, table_name)
    where r.unique_constraint_schema = {{schema_text}} and r.referenced_table_name = cast({{identifier_text}} as binary)
      and r.delete_rule in ('CASCADE', 'SET NULL') and k.referenced_column_name is not null
    group by k.table_schema, k.table_name, k.constraint_name) as foreign_keys)

--- referrers
  select concat('the foreign key of ', table_name) as name from information_schema.referential_constraints
  where unique_constraint_schema = {{schema_text}} and referenced_table_name = cast({{identifier_text}} as binary)
    and (table_name <> {{identifier_text}} or constraint_schema <> {{schema_text}})

--- checks
(select constraint_name, cast(check_clause as char) as clause from (
      select * from information_schema.check_constraints
      where constraint_schema = {{schema_text}} /*M! and table_name = {{table}} */) as c
    /*!80016 join information_schema.table_constraints using (constraint_schema, constraint_name)
    where table_name = {{table}} and constraint_type = 'CHECK'
      and (enforced = 'YES' or check_clause like '%delsert made%') */)

--- recall
-- A check that always holds lists what the project made, each thing by its checksum. A view has it as a filter.
set @made = coalesce((select group_concat(clause) from {{checks}} as checks where clause like '%delsert made%'),
  (select cast(regexp_substr(view_definition, 'delsert made[ 0-9A-F]*') as char) from information_schema.views
    where table_schema = {{schema_text}} and table_name = {{table}}), '')

--- traits
select group_concat(mark separator ' '), group_concat(nullif(clause, '')), group_concat(if(clause is null, name, null))
into @marks, @carried, @blocking from (select hex(crc32(name)) as mark, name, clause from (
  select cast(concat(head, ' (', parts, ')') as char) as name,
    cast(case when lower(index_name) in ({{remade}}) then ''
      when is_plain then concat('add ', head, ' (', parts, ') comment ', quote(remark)) end as char) as clause
  from (select index_name, max(index_comment) as remark, min(column_name is not null) as is_plain,
      if(index_name = 'PRIMARY', 'primary key', concat(
        case when max(index_type) in ('FULLTEXT', 'SPATIAL') then max(index_type) when max(non_unique) = 0
          then 'unique' else 'index' end,
        ' `', replace(index_name, '`', '``'), '`')) as head,
      group_concat('`', replace(coalesce(column_name, ''), '`', '``'), '`',
        if(sub_part is null or index_type = 'SPATIAL', '', concat('(', sub_part, ')')),
        if(collation <=> 'D', ' desc', '') order by seq_in_index) as parts
    from information_schema.statistics
    where {{is_it}} and index_name not like 'delsert%'
      and not column_name <=> 'my_row_id' group by index_name) as indexes
  union all select concat('the check ', clause), case when lower(constraint_name) in ({{remade}}) then ''
      when version() like '%MariaDB%' then concat('add constraint ',
        if(constraint_name like 'CONSTRAINT%', '', concat('`', replace(constraint_name, '`', '``'), '`')), ' check (',
          clause, ')')
      when length(clause) = char_length(clause) and not instr(clause, '\\\\')
        then concat('add check (', replace(clause, '\\''', ''''), ')') end
    from {{checks}} as checks where clause not like '%delsert made%'
  union all select cast(concat('the foreign key on ', group_concat(column_name order by ordinal_position)) as char),
      if(lower(constraint_name) in ({{remade}}), '', null)
    from information_schema.key_column_usage where {{is_it}}
      and referenced_column_name is not null group by constraint_name
  union all select cast(concat('the trigger ', trigger_name) as char), null from information_schema.triggers
    where event_object_schema = {{schema_text}} and event_object_table = @it
  union all select 'its partitions', null from information_schema.tables where {{is_it}}
    and create_options like '%partitioned%'
  union all select 'its system versioning', null from information_schema.tables where {{is_it}}
    and table_type like 'SYSTEM V%'
  union all select cast(concat('not null ', column_name) as char), '' from information_schema.columns
    where {{is_it}} and is_nullable = 'NO'
  union all select {{default_name}}, '' from information_schema.columns as t where {{is_it}}
    and (column_default <> 'NULL' or extra <> ''){{grants}}
) as traits) as marked where not instr(@known, concat(' ', mark, ' '))

--- default_name
cast(concat_ws(' ', 'default', t.column_name, t.column_default, t.extra) as char)

--- privileges
(select grantee, privilege_type as privilege, is_grantable from information_schema.table_privileges where {{is_target}}
    union all select grantee, concat(privilege_type, ' (`', replace(column_name, '`', '``'), '`)'), is_grantable
    from information_schema.column_privileges where {{is_target}})

--- grant_traits
  union all select cast(concat(grantee, privilege) as char), '' from {{privileges}} as granted
    where @it = {{identifier_text}}

--- carry
-- The new table takes what others gave to the old one, before it takes any rows.
set @changes = concat_ws(',',
  (select concat('engine ', engine, ' collate ', table_collation, ' ', replace(create_options, 'partitioned', ''),
      coalesce(concat(' auto_increment ', auto_increment), ''), ' comment ', quote(table_comment))
    from information_schema.tables where {{is_target}}
      and (engine, table_collation, create_options, table_comment) not in (
        select engine, table_collation, create_options, table_comment from information_schema.tables where {{is_new}})
      or {{is_target}} and auto_increment > 1),
  (select group_concat('modify ', quoted, ' ', column_type, coalesce(concat(' collate ', collation_name), ''),
      if(required, ' not null', ' null'), coalesce(concat(' default ', fallback), ''), ' ', extra,
      ' comment ', quote(remark), {{column_check}})
    from (select b.quoted, b.column_name, b.column_type, t.column_comment as remark,
        if(b.collation_name in (@@collation_connection,
          (select table_collation from information_schema.tables where {{is_new}})),
          coalesce(t.collation_name, b.collation_name), b.collation_name) as collation_name,
            b.collation_name as own_collation,
        b.is_nullable = 'NO' or t.is_nullable = 'NO'
          and not instr(@made, hex(crc32(cast(concat('not null ', t.column_name) as char)))) as required,
        if(instr(@made, hex(crc32({{default_name}})))
          or t.column_default regexp '^[0.'']*$' and b.data_type regexp 'date|time|json'
          or t.column_default regexp '^''*$' and b.numeric_precision is not null,
          null, {{default}}) as fallback,
        if(instr(@made, hex(crc32({{default_name}}))) or {{is_generated}}, '', {{extra}}) as extra
      from {{pairs}} where coalesce(b.column_default, 'NULL') = 'NULL' and b.extra = '') as kept
    where required or fallback is not null or extra <> '' or remark <> '' or collation_name <> own_collation),
  (select 'drop primary key, drop my_row_id' from information_schema.columns
    where {{is_new}} and column_name = 'my_row_id' and extra like '%INVISIBLE' and @carried like '%add primary key%'),
  @carried)

--- view_options
set @options = coalesce((select cast(concat(''/*M! , 'algorithm = ', algorithm */,
    if(definer = current_user(), '', concat(' definer = ',
      quote(left(definer, char_length(definer) - 1 - char_length(host))),
      if(host = '', '', concat('@', quote(host))))), ' sql security ', security_type) as char)
  from (select v.*, substring_index(definer, '@', -1) as host from information_schema.views as v
    where {{is_target}}) as v), ''),
  @checked = coalesce((select cast(concat(' with ', check_option, ' check option') as char)
    from information_schema.views where {{is_target}} and check_option <> 'NONE'), '')

--- swap
concat('rename table ', if(@kind = '', '', concat({{target_text}}, ' to ',
  if(@kind = 'view', {{old_view}}, {{old_table}}), ', ')),
  @this, ' to ', {{target_text}})

--- writable_columns
set @held = (select group_concat(quoted) from {{columns}} as t where not {{is_generated}})

--- routines
-- A routine can work on a temporary copy of the new rows unless it runs DDL, calls another or reads a view of them.
set @body = (select concat(' ', regexp_replace(lower(concat_ws(' ', {{calls}},
    group_concat(cast(routine_definition as char) separator ' '))), '[^[:alnum:]_$.]+', ' '), ' ')
  from information_schema.routines where routine_name in ({{names}}));
set @body = replace(regexp_replace(@body, '[^ ]+ ?[.] ?', ''), '  ', ' '),
  @name = trim(regexp_replace(lower({{identifier_text}}), '[^[:alnum:]_$]+', ' '));
set @early = {{can_run_early}} and @body regexp ' (update|delete) ' and instr(@body, concat(' ', @name, ' '))
  and @body not regexp ' ((create|drop) (?!temporary|prepare)|(alter|rename|truncate|grant|revoke|information_schema) )'
  and length(@body) - length(replace(@body, ' call ', ' call')) <= {{count}}
  and not exists (select 1 from information_schema.views where instr(view_definition, {{target_text}})
    and instr(cast(@body as binary), cast(lower(concat(' ', table_name, ' ')) as binary)));
set @late = if(not @early and instr(regexp_replace(@body, ' (update( ignore)?|delete( [^ ]+)? from) ', ' ! '),
  concat(' ! ', @name, ' ')), {{message}}, null)

--- views_in_hooks
  select table_name as name from information_schema.views
  where table_schema in ({{schema_text}}, database(), {{names}}) and table_name in ({{names}})
    and instr(view_definition, {{target_text}})

--- grantees
select group_concat(distinct grantee), group_concat(distinct if(is_grantable = 'YES', grantee, null)) into @changes,
  @grantors
  from {{privileges}} as granted

--- stale_grants
-- Privileges go by a table's name, so those that the project gave have to be taken back.
select group_concat(if(others, null, grantee)),
  concat(max(if(others, own, null)), ' on ', {{target_text}}, ' from ', group_concat(if(others, grantee, null))),
  if(count(distinct if(others, own, null)) > 1, {{message}}, @problem)
into @stale, @partly_stale, @problem from (
  select grantee, sum(not is_own) as others, group_concat(if(is_own, privilege, null) order by privilege) as own
  from (select granted.*, instr(@made, hex(crc32(cast(concat(grantee, privilege) as char)))) > 0 as is_own
    from {{privileges}} as granted) as judged
  group by grantee having own is not null) as grantees;
set @ok = @ok and @problem is null

--- comments
(select group_concat('modify ', t.quoted, ' ', t.column_type, {{attributes}})
  from (select c.*, case id{{cases}} end as wanted from {{columns}} as c) as t
  where not {{is_generated}} and cast(t.wanted as binary) <> cast(t.column_comment as binary))

--- own_run
set @delsert_own_run = concat(date_format(utc_timestamp(6), '%Y-%m-%d %H:%i:%s.%f '), uuid())

--- verdict
set @problem = if(left(@verdict, 1) <=> '1', substr(@verdict, 2), @problem);
set @ok = @ok and @problem is null;
select substr(@verdict, 2) as warning from dual where left(@verdict, 1) = '0'

--- assignments
set @changes = (select group_concat('DBT_INTERNAL_DEST.', quoted, ' = DBT_INTERNAL_SOURCE.', quoted)
  from {{brought}} as b
  where instr(cast(@columns as binary), quoted) and {{is_updated}})

--- record
concat('alter table ', {{table}}, ' add check (''delsert made ', @marks, ' '' is not null) /*!80016 not enforced */')

--- triggers
select trigger_name from information_schema.triggers
  where event_object_schema = {{schema_text}} and event_object_table = {{identifier_text}}

--- changed
(select group_concat(if(instr(cast(@added as binary), concat('add ', b.quoted, ' ')), 'true', replace({{differs}}, '?', b.quoted)) separator ' or ')
  from {{brought}} as b where id {{is_checked}})
