Post-hooks and comments.

--- writable_columns
set @held = (select group_concat(quoted)
  from {{columns}} as t
  where not ({{is_generated}}))

--- routines

-- A routine can work on a temporary copy of the new rows unless it runs DDL, calls another or reads a view of them.
set @calls = {{calls}};
set @body = (select concat(' ', regexp_replace(lower(concat_ws(' ', @calls,
    group_concat(cast(routine_definition as char) separator ' '))), '[^[:alnum:]_$.]+', ' '), ' ')
  from information_schema.routines where routine_name in ({{names}}));
set @body = replace(regexp_replace(@body, '[^ ]+ ?[.] ?', ''), '  ', ' '),
  @name = trim(regexp_replace(lower({{identifier_text}}), '[^[:alnum:]_$]+', ' '));
set @early = {{can_run_early}} and @body regexp ' (update|delete) ' and instr(@body, concat(' ', @name, ' '))
  and @body not regexp ' ((create|drop) (?!temporary|prepare)|(alter|rename|truncate|grant|revoke|information_schema) )'
  and length(@body) - length(replace(@body, ' call ', ' call')) <= {{count}}
  and not exists (select 1 from information_schema.views
    where instr(view_definition, {{stored_target}})
      and instr(cast(@body as binary), cast(lower(concat(' ', table_name, ' ')) as binary)));
set @late = if(not @early
    and instr(regexp_replace(@body, ' (update( ignore)?|delete( [^ ]+)? from) ', ' ! '), concat(' ! ', @name, ' ')),
  concat('a routine would change the rows of ', {{shown}},
    ' once readers see them; use an UPDATE hook'), null);
set @called = {{applies}} and @early

--- views_in_hooks
    select table_name as name from information_schema.views
    where table_schema in ({{schema_text}}, database(),
        {{names}})
      and table_name in ({{names}})
      and instr(view_definition, {{stored_target}})

--- comments
(select group_concat(concat_ws(' ', 'modify', quoted, column_type,
    concat('collate ', collation_name), {{attributes}}))
  from (select c.*, case id{{cases}}
    end as wanted from {{columns}} as c) as t
  where not ({{is_generated}})
    and cast(wanted as binary) <> cast(column_comment as binary))
