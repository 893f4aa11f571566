-- delsert snapshot 1
-- node: "routine.delsert.alter"

-- Alters columns in place. Views, triggers and policies that are in the way are saved, dropped and made again.
create or replace procedure pg_temp.delsert_alter(target text, changes text[], retyped int[], dropped int[], rebuilt_next text[])
language plpgsql as $routine$
declare
  statement constant text := format('alter table %s %s', target, array_to_string(changes, ', '));
  v record; step text; views jsonb; kept jsonb; traits jsonb := '{}';
begin
  if dropped is not null then
    -- A view that this run rebuilds next waits on a copy of its rows until then.
    for v in select * from jsonb_to_recordset(pg_temp.delsert_lock_views(target::regclass, dropped))
                      as v (id oid, name text, kind text, options text, depth int)
             where depth = 1 and kind = 'view' and id in (select to_regclass(unnest(rebuilt_next)))
    loop
      step := format('%I.delsert_old_rows', (parse_ident(target))[1]);
      execute format('create table %s as table %s', step, v.name);
      execute format('create or replace view %s %s as table %s', v.name, v.options, step);
      execute format('alter table %s rename to delsert_old_%s', step, step::regclass::oid);
    end loop;
  end if;
  begin
    execute statement;
    return;
  exception when feature_not_supported or dependent_objects_still_exist then
    views := pg_temp.delsert_lock_views(target::regclass, retyped || dropped);
  end;

  for v in select * from jsonb_to_recordset(views) as v (id oid, name text, kind text, depth int) order by depth desc loop
    traits := traits || jsonb_build_object(v.name, (select jsonb_agg(t) from pg_temp.delsert_traits(v.id) t));
    execute format('drop %s %s', v.kind, v.name);
  end loop;
  select jsonb_agg(t) into kept from pg_temp.delsert_traits(target::regclass) t where kind in ('trigger', 'policy');
  for step in select jsonb_array_elements(kept) ->> 'removal' loop execute step; end loop;
  execute statement;
  call pg_temp.delsert_restore(target, kept);
  for v in select * from jsonb_to_recordset(views) as v (name text, definition text, depth int) order by depth loop
    begin
      execute 'create ' || v.definition;
    exception when syntax_error_or_access_rule_violation then
      raise exception 'changing the columns of % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first.';
    end;
    call pg_temp.delsert_revoke(v.name);
    call pg_temp.delsert_restore(v.name, nullif(traits -> v.name, 'null'));
  end loop;
end $routine$;
