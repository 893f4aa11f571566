The key of a load, and what has to hold before its rows change.

--- index_on_column
-- Index a large table's key.
set @index = (select concat('add index {{name}} (',
    {{part}}, ')')
  from {{pairs}} where lower(column_name) = {{names}}
  and new_type = column_type and {{is_indexable}}
  and not exists (select 1 from information_schema.statistics
    where {{is_target}}
    and seq_in_index = 1 and column_name = {{names}}))

--- index_on_columns
-- Index a large table's key.
set @index = (select concat('add index {{name}} (',
    group_concat({{part}}
      order by field(lower(column_name), {{names}})), ')')
  from {{pairs}}
  where lower(column_name) in ({{names}}) and new_type = column_type
    and {{is_indexable}}
  having count(*) = {{count}} and not exists (select 1 from information_schema.statistics
    where {{is_target}} and seq_in_index <= {{count}}
    group by index_name having min(lower(column_name) in ({{names}}))
      and (count(*) = {{count}} or max(non_unique) = 0)))

--- index_part
quoted, if(character_maximum_length > 64, '(64)', '')

--- is_indexable
(numeric_precision or data_type regexp 'char|text|date|time|binary')

--- keyless_digest

-- Only its own copy may replace a row with no key.
set @digest = (select concat('sha2(concat(', group_concat('quote(cast(', quoted,
    if(data_type = 'float', ' + 0e0', ''), ' as binary))'), '), 256)')
  from {{pairs}} where is_loaded)

--- keyless_rows
set @problem = if(exists (select 1 from {{rows}}
    where {{keyless}}),
  (select {{message}}
    'replaced by another; set meta.delsert.null_keys to match or distinct' from (
    select {{digest}} as digest, 1 as surplus from {{target}}{{alias}}
    where {{replaced}}
    union all select {{digest}}, -1 from {{rows}} where {{keyless}}
  ) as keyless group by digest having sum(surplus) > 0 limit 1), null)

--- ask_innodb

-- InnoDB lists its foreign keys without opening a table, but only for a role that can see its buffer pool too.
set @unreferenced = false, @sql = if(version() like '%MariaDB%', 'begin not atomic
  declare exit handler for sqlexception set @unreferenced = false;
  set @unreferenced = exists (select 1 from information_schema.innodb_buffer_pool_stats)
    and not exists (select 1 from information_schema.innodb_sys_foreign
      where replace(lower(ref_name), ''@@@'', '''')
        = ''{{file}}''); end', 'do 0');
prepare step from @sql; execute step

--- forget_innodb
set @unreferenced = false

--- cascades

-- No foreign key may refer to them. One needs an index.
set @cascades = if(@@foreign_key_checks and @unreferenced is not true
  and exists (select 1 from information_schema.statistics
    where {{is_target}}),
  (select group_concat(' when (select count(*) from ', child, refers, ' > ',
    if(child = cast({{stored_target}} as binary),
    concat('(select count(*) from doomed', refers), 0), ' then ', quote(child) separator '')
  from (select concat('`', replace(table_schema, '`', '``'), '`.`', replace(table_name, '`', '``'), '`') as child,
    concat(' as c join doomed on ', group_concat('c.`', replace(column_name, '`', '``'),
      '` = doomed.`', replace(referenced_column_name, '`', '``'), '`' separator ' and '), ')') as refers
    from information_schema.key_column_usage
    where referenced_table_schema = {{schema_text}}
    and {{refers_to_target}}
    group by table_schema, table_name, constraint_name) as refs), null)

--- assignments

-- Update the rows that match.
set @changes = (select group_concat('DBT_INTERNAL_DEST.', quoted, ' = DBT_INTERNAL_SOURCE.', quoted)
  from {{brought}} as b
  where instr(cast(@columns as binary), quoted){{is_updated}})
