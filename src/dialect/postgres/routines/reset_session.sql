
-- Undoes what hooks did to the session, so that none of it reaches the next model.
create or replace procedure @runtime@.reset_session(before jsonb) language plpgsql as $routine$
declare
  after constant jsonb :=
    @runtime@.session_state(array(select jsonb_array_elements_text(before -> 'custom')));
  item record;
begin
  for item in select key, before -> 'settings' ->> key as value from jsonb_each(after -> 'settings')
              where value is distinct from before -> 'settings' -> key order by key <> 'role'
  loop
    begin
      perform set_config(item.key, item.value, false);
    exception when invalid_parameter_value then  -- only RESET changes temp_buffers once they are in use
      execute format('reset %I', item.key);
    end;
  end loop;
  -- Newest first, so that each goes before what it was built on.
  for item in select value ->> 'type' as type, value ->> 'identity' as identity
              from jsonb_array_elements(after -> 'objects') where not before -> 'objects' @> jsonb_build_array(value)
  loop
    begin
      execute format('drop %s %s', item.type, item.identity);
    exception when dependent_objects_still_exist or undefined_table then  -- it goes with its table, or with the session
    end;
  end loop;
end $routine$;
