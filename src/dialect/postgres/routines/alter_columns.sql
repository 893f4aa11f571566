
-- Alters columns in place. Views, triggers and policies that are in the way are saved, dropped and made again.
-- `retyped` and `dropped` hold the numbers of the columns that `changes` retype and drop.
-- https://www.postgresql.org/docs/current/sql-altertable.html
create or replace procedure @runtime@.alter_columns(
  target text, changes text[], retyped int[], dropped int[], rebuilt_next text[])
language plpgsql as $routine$
declare
  unique_indexes text;
  statement constant text := format('alter table %s %s', target, array_to_string(changes, ', '));
  columns constant text[] := @runtime@.column_names(target::regclass);
  v record;
  step text;
  views jsonb;
  kept jsonb;
  traits jsonb := '{}';
  waiting text[];
  broken text := target;
begin
  select string_agg(indexrelid::regclass::text, ', ') into unique_indexes from pg_index
  where indrelid = target::regclass and indisunique
    and indkey::int2[]::int[] && dropped and not indkey::int2[]::int[] <@ dropped;
  if unique_indexes is not null then
    raise exception 'dropping columns of % would drop the unique index % with them', target, unique_indexes
      using hint = 'Drop or change it first.';
  end if;

  -- Mostly nothing is in the way.
  begin
    call @runtime@.run_locking(statement);
    return;
  exception when feature_not_supported or dependent_objects_still_exist then
    views := @runtime@.lock_views(target::regclass, retyped || dropped);
  end;

  begin
    -- Drop the views, outermost first.
    for v in
      select * from jsonb_to_recordset(views) as v (id oid, name text, kind text, depth int) order by depth desc
    loop
      broken := v.name;
      traits := traits || jsonb_build_object(v.name, (select jsonb_agg(t) from @runtime@.traits(v.id) t));
      execute format('drop %s %s', v.kind, v.name);
    end loop;

    -- Alter the table without its triggers and policies.
    select jsonb_agg(t) into kept from @runtime@.traits(target::regclass) t
    where kind in ('trigger', 'policy') or kind = 'comment' and name ~ '^on (trigger|policy) ';
    for step in select removal from jsonb_to_recordset(kept) as t (kind text, removal text) where kind <> 'comment'
    loop
      execute step;
    end loop;
    execute statement;
    call @runtime@.restore(target, kept);

    -- Make the views again.
    for v in select * from jsonb_to_recordset(views)
               as v (name text, definition text, names_a_join boolean, refresh jsonb, depth int) order by depth
    loop
      broken := v.name;
      execute 'create ' || @runtime@.refit_aliases(v.definition, v.names_a_join, target, columns);
      call @runtime@.revoke_all(v.name);
      call @runtime@.restore(v.name, (traits -> v.name) || v.refresh);
    end loop;
  exception when syntax_error_or_access_rule_violation then
    -- A view no longer fits. Those that this run rebuilds can read a copy of the table until then.
    waiting := array(select definition
                     from jsonb_to_recordset(views) as w (id oid, kind text, definition text, depth int)
                     where kind = 'view' and id in (select to_regclass(unnest(rebuilt_next))) order by depth);
    if waiting = '{}' then
      raise exception 'changing the columns of % would break %: %', target, broken, sqlerrm
        using hint = 'Change or drop that view first.';
    end if;
    call @runtime@.park_copy(target, waiting);
    call @runtime@.alter_columns(target, changes, retyped, dropped, '{}');
  end;
end $routine$;
