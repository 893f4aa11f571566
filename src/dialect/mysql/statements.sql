Each section is one or more statements. {{name}} is filled in by steps.rs.

--- begin
set names utf8mb4;
set session group_concat_max_len = 1073741824, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_IN_DATE');
-- Each step is prepared only while @ok holds, so not even `mysql --force` commits half a change.
set @problem = if(@@sql_mode like '%NO_BACKSLASH_ESCAPES%', 'delsert needs backslash escapes in sql_mode', null);
set @ok = @problem is null

--- lock
set session transaction isolation level read committed;
set @ok = @ok and get_lock({{lock}}, 31536000) <=> 1

--- inspect
set @kind = coalesce({{kind}}, '')

--- step
set @sql = if(@ok{{when}}, {{query}}, 'do 0');
prepare step from @sql; execute step; set @ok = @ok and {{succeeded}}@problem is null, @sql = null

--- strict
-- Strict mode does not cover SET, so a value that a cast changed shows only as a warning.
set @sql = if(@ok{{when}}, {{query}}, 'do 0'), @code = 0;
prepare step from @sql; execute step; get diagnostics @rows = row_count; get diagnostics condition 1 @code = mysql_errno, @text = message_text;
set @problem = if(@code in (1264, 1292, 1366, 1411, 1918), @text, @problem);
set @ok = @ok and @rows >= 0 and @problem is null, @sql = null

--- empty
concat({{head}}, ' as with model as (', @query, ')
  select * from (select * from model union all select model.* from (select 1) as one left join model on false) as shape limit 0')

--- end
set @sql = if(@ok, 'commit', 'rollback');
prepare step from @sql; execute step;
set autocommit = 1

--- raise
-- MySQL has no SIGNAL outside a routine. A mode that does not exist is an error that shows its name.
set sql_mode = if(@ok, @@sql_mode, replace(coalesce(@problem, concat({{name}}, ' failed; see the first error')), ',', ';'))

--- tied
  select trigger_name as name from information_schema.triggers
  where event_object_schema = {{schema_text}} and event_object_table = {{identifier_text}}
  union all select concat('the foreign key of ', table_name) from information_schema.referential_constraints
  where unique_constraint_schema = {{schema_text}} and referenced_table_name = {{identifier_text}} and table_name <> {{identifier_text}}

--- carry_indexes
-- The indexes that the project does not make itself.
set @changes = (
  select group_concat('add ', head, ' (', parts, ')' separator ', ') from (
    select concat(case when index_name = 'PRIMARY' then 'primary key' when max(index_type) in ('FULLTEXT', 'SPATIAL') then max(index_type)
                       when max(non_unique) = 0 then 'unique' else 'index' end,
                  if(index_name = 'PRIMARY', '', concat(' `', replace(index_name, '`', '``'), '`'))) as head,
           group_concat('`', replace(coalesce(column_name, index_name), '`', '``'), '`', coalesce(concat('(', sub_part, ')'), ''),
                        if(collation <=> 'D', ' desc', '') order by seq_in_index) as parts
    from information_schema.statistics
    where {{is_target}} and index_name not like 'delsert%' and lower(index_name) not in ({{remade}})
      and index_name not in (select index_name from information_schema.statistics where {{is_fresh}})
    group by index_name) as kept)

--- swap
concat('rename table ', if(@kind = '', '', concat({{target_text}}, ' to ', if(@kind = 'view', {{old_view}}, {{old_table}}), ', ')), {{fresh_text}}, ' to ', {{target_text}})

--- not_transactional
  select engine as name from information_schema.tables where {{is_target}} and engine <> 'InnoDB'

--- column
concat('`', replace({{of}}.column_name, '`', '``'), '`')

--- pairs
(select * from information_schema.columns where {{is_target}}) as t
  {{join}} (select * from information_schema.columns where {{is_batch}}) as b on lower(b.column_name) = lower(t.column_name)

--- added
(select group_concat('add ', {{b}}, ' ', b.column_type order by b.ordinal_position separator ', ') from {{right_pairs}} where t.column_name is null)

--- dropped
(select group_concat('drop ', {{t}} separator ', ') from {{left_pairs}} where b.column_name is null)

--- widened
(select group_concat('modify ', {{t}}, ' ', {{wider}}, {{attributes}} separator ', ') from {{pairs}}
  where t.extra = '' and t.column_type <> {{wider}})

--- wider_text
when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text' and b.character_maximum_length > t.character_maximum_length
      then if(b.data_type = 'char', concat('var', b.column_type), b.column_type)

--- wider_number
when t.data_type regexp '^(tiny|small|medium|big)?int' and b.data_type regexp '^(tiny|small|medium|big)?int' and b.numeric_precision > t.numeric_precision
      and (t.column_type like '%unsigned') = (b.column_type like '%unsigned') then b.column_type
    when b.data_type = 'decimal' and t.data_type regexp 'int$|decimal'
      and (b.numeric_scale > t.numeric_scale or b.numeric_precision - b.numeric_scale > t.numeric_precision - t.numeric_scale)
      then concat('decimal(', least(65, greatest(t.numeric_precision - t.numeric_scale, b.numeric_precision - b.numeric_scale)
                  + greatest(t.numeric_scale, b.numeric_scale)), ',', greatest(t.numeric_scale, b.numeric_scale), ')')
    when b.data_type regexp 'double|float' and t.data_type regexp '^(tiny|small|medium)?int|float' then 'double'
    when t.column_type regexp '^(var)?binary[(]0[)]' then b.column_type
    when b.data_type = 'datetime' and t.data_type regexp '^date' and b.datetime_precision > coalesce(t.datetime_precision, -1) then b.column_type

--- attributes
coalesce(concat(' collate ', t.collation_name), ''), if(t.is_nullable = 'NO', ' not null', ''), ' comment ', quote(t.column_comment),
    coalesce(concat(' default ', if(version() like '%MariaDB%', t.column_default, quote(t.column_default))), '')

--- retyped_list
-- Values of another type are tried in a copy of the stored columns first: none may change.
set @retyped = (select group_concat(concat('t.', {{t}}, ' as t', t.ordinal_position, ', b.', {{b}}, ' as b', t.ordinal_position) order by t.ordinal_position) from {{differing}}),
  @doubled = (select group_concat(concat({{b}}, ', ', {{b}}) order by t.ordinal_position) from {{differing}}),
  @changed = (select group_concat(concat('when not t', t.ordinal_position, ' <=> b', t.ordinal_position,
    if(b.character_maximum_length is not null and t.numeric_precision is not null, concat(' or cast(t', t.ordinal_position, ' as binary) <> cast(b', t.ordinal_position, ' as binary)'), ''),
    if(b.data_type regexp 'int$' and t.data_type regexp 'double|float', concat(' or cast(t', t.ordinal_position, ' as decimal(65, 0)) <> b', t.ordinal_position), ''),
    ' then ', quote(t.column_name)) separator ' ') from {{differing}})

--- shared_columns
set @columns = (select group_concat({{t}} order by t.ordinal_position) from {{pairs}} where t.extra not regexp '(virtual|stored|persistent) generated')

--- key_index
-- An index on the key, once the table is large and the batch is small. A prefix keeps long text within its limit.
set @changes = (
  select concat('add index {{name}} (', group_concat({{t}}, if(t.character_maximum_length > 64, '(64)', '') order by field(lower(t.column_name), {{names}})), ')')
  from information_schema.columns as t where {{is_target}} and lower(t.column_name) in ({{names}}) and t.data_type regexp 'int$|decimal|char|text|date|time|binary'
  having count(*) = {{count}} and not exists (
    select 1 from information_schema.statistics where {{is_target}} and seq_in_index <= {{count}} group by index_name
    having min(lower(column_name) in ({{names}})) and (count(*) = {{count}} or max(non_unique) = 0)))
