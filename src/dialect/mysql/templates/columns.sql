Fitting a table and its batch to each other. `t` is a column of the table, and `b` its namesake in a work table.
No table has over 4096 columns. The LIMIT keeps a subquery apart, or MariaDB would open every table to join it.
Only MariaDB's checks can belong to a column. In `column_check`, a row of blanks stands for what MySQL's catalog lacks.

--- shape
create {{or_replace}}table {{table}} as with model as ({{model}})
  select * from (select * from model union all
    select model.* from (select 1) as one left join model on false) as shape limit 0

--- columns
(select c.*, cast(lower(column_name) as binary) as id,
      concat('`', replace(column_name, '`', '``'), '`') as quoted
    from information_schema.columns as c
    where {{is_table}}
      and {{is_selectable}} limit 4096)

--- is_generated
ifnull(t.generation_expression, '') <> ''

--- pair

-- Pair stored columns (t) with the batch's (b).
create temporary table {{pairs}}
select t.*, concat('`', replace(t.column_name, '`', '``'), '`') as quoted,
  b.column_type as batch_type, b.collation_name as batch_collation,
  {{is_selected}}ifnull(t.generation_expression, '') = '' as is_loaded,
  if(t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text',
    null, concat('delsert_', t.ordinal_position)) as original,
  case when t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text'
    and b.character_maximum_length > t.character_maximum_length
    then regexp_replace(b.column_type, '^char', 'varchar'){{rules}}
    else t.column_type end as new_type
from information_schema.columns as t left join (select * from information_schema.columns
  where table_schema = {{schema_text}} and table_name = {{batch_name}} limit 4096) as b
  on lower(b.column_name) = cast(lower(t.column_name) as binary)
where t.table_schema = {{schema_text}} and t.table_name = {{identifier_text}}
  and t.{{is_selectable}} and {{applies}}

--- wider_number

    when t.data_type regexp '^(tiny|small|medium|big)?int' and b.data_type regexp '^(tiny|small|medium|big)?int'
      and b.numeric_precision > t.numeric_precision
      and (t.column_type like '%unsigned') = (b.column_type like '%unsigned') then b.column_type
    when b.data_type = 'decimal' and t.data_type regexp 'int$|decimal'
      and (b.numeric_scale > t.numeric_scale
        or b.numeric_precision - b.numeric_scale > t.numeric_precision - t.numeric_scale)
      then concat('decimal(', least(65, greatest(t.numeric_scale, b.numeric_scale)
          + greatest(t.numeric_precision - t.numeric_scale, b.numeric_precision - b.numeric_scale)),
        ',', greatest(t.numeric_scale, b.numeric_scale), ')')
    when b.data_type regexp 'double|float' and t.data_type regexp '^(tiny|small|medium)?int|float' then 'double'
    when t.column_type regexp '^(var)?binary[(]0[)]' and b.column_type is not null then b.column_type
    when b.data_type = 'datetime' and t.data_type regexp '^date'
      and b.datetime_precision > coalesce(t.datetime_precision, -1) then b.column_type

--- no_longer_selected
(select concat({{start}},
    group_concat(column_name, ' is no longer selected'),
    {{advice}})
  from {{pairs}} where batch_type is null)

--- any_difference
concat({{start}}, nullif(concat_ws(', ',
  (select group_concat(column_name,
      if(batch_type is null, ' is no longer selected', ' has another type') separator ', ')
    from {{pairs}}
    where batch_type is null or {{is_retyped}}),
  @new), ''), {{advice}})

--- new_columns
{{brought}} as b
  where {{applies}}
    and id not in (select cast(lower(column_name) as binary) from {{pairs}})

--- name_new
set @new = (select group_concat(column_name, ' is new' separator ', ')
  from {{new_columns}})

--- add

-- Add the columns that only the batch has.
select group_concat(quoted), group_concat('add ', quoted, ' ', column_type,
  coalesce(concat(' collate ', collation_name), '') order by ordinal_position)
into @new, @added
  from {{new_columns}};
set @columns = concat_ws(',', @columns, @new), @changes = nullif(concat_ws(',', @changes, @added), '')

--- default
case when @mariadb then nullif(t.column_default, 'NULL')
      when t.extra like 'DEFAULT%' and t.column_default not like 'CURRENT_TIMESTAMP%'
        then concat('(', replace(t.column_default, '\\''', ''''), ')')
      when t.extra like 'DEFAULT%' or t.data_type regexp '^bit|binary' and t.column_default <> '' then t.column_default
      when t.column_default is not null then quote(t.column_default) end

--- text_default
case when @mariadb or column_default is null then column_default
      when extra like 'DEFAULT%' then concat('(', replace(column_default, '\\''', ''''), ')')
      else quote(column_default) end

--- extra
replace(replace(t.extra, 'DEFAULT_GENERATED', ''), ',', '')

--- column_check
(select concat('check (', check_clause, ')') from information_schema.check_constraints
    /*!80016 , (select '' table_name, '' level) l */ where constraint_schema = {{schema_text}}
    and table_name = {{table}} and level = 'Column' and constraint_name = cast({{of}}.column_name as binary))

--- attributes
if(is_nullable = 'NO', 'not null', 'null'),
    concat('default ', {{default}}),
    {{extra}}, 'comment', quote({{comment}}),
    {{column_check}}

--- widen
-- Widen columns.
set @changes = (select group_concat(concat_ws(' ', 'modify', quoted, new_type,
    concat('collate ', {{collation}}), {{attributes}}))
  from {{pairs}} as t where new_type <> column_type and is_loaded)

--- loaded_columns
set @columns = (select group_concat(quoted) from {{pairs}} where is_loaded)

--- lose
select group_concat('drop ', quoted), group_concat(quoted) into @dropped, @lost
  from {{pairs}} where batch_type is null

--- narrowed_keys
    select concat('the unique index ', index_name) as name from information_schema.statistics
    where {{is_target}} and non_unique = 0
    group by index_name
    having sum(instr(cast(@lost as binary), concat('`', replace(column_name, '`', '``'), '`')) > 0)
      between 1 and count(*) - 1

--- retype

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
from {{pairs}} where collation_name <> batch_collation
  or regexp_replace(new_type, 'int.[0-9]+.$', '') <> regexp_replace(batch_type, 'int.[0-9]+.$', '')

--- changed
(select group_concat(if(instr(cast(@added as binary), concat('add ', quoted, ' ')), 'true',
    replace({{differs}}, '?', quoted)) separator ' or ')
  from {{brought}} as b
  where column_name not regexp '^delsert_[0-9]+$' and id {{is_checked}})

--- fit_fixture
set @changes = (
  select group_concat('modify `', replace(column_name, '`', '``'), if(needed > 1000, '` text(', '` varchar('),
    needed, ') collate ', collation_name)
  from (select distinct column_name, collation_name, character_maximum_length as size,
      case lower(column_name) {{lengths}} end as needed
    from information_schema.columns
    where {{is_table}} and data_type = 'varchar') as texts
  where needed > size)
