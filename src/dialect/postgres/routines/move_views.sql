
-- Points the views that read the parked relation `old` at `target`, drops what is no longer read, and returns the
-- refreshes that are due. A view in `rebuilt_next` that no longer fits reads the old relation until its own script.
create or replace function @runtime@.move_views(target text, old oid, views jsonb, rebuilt_next text[])
returns jsonb language plpgsql as $routine$
declare
  parked oid[] := array[old];
  refreshes jsonb := '[]';
  v record;
  fitted text;
  saved jsonb;
begin
  for v in
    select *, id in (select to_regclass(unnest(rebuilt_next))) as waits from jsonb_to_recordset(views)
      as v (id oid, name text, kind text, definition text, names_a_join boolean, refresh jsonb, depth int)
    order by depth
  loop
    continue when v.waits and v.kind <> 'view';
    continue when not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      fitted := @runtime@.refit_aliases(
        v.definition, v.names_a_join, target, @runtime@.column_names(old));
      begin
        if v.kind = 'view' then
          execute 'create or replace ' || fitted;
          call @runtime@.check_collations(v.name);
          continue;
        end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;

      -- It cannot be redefined in place, so it is parked in turn, and made again with all that it had.
      select jsonb_agg(t) into saved from @runtime@.traits(v.id) t;
      call @runtime@.park(v.id, target);
      execute 'create ' || fitted;
      call @runtime@.revoke_all(v.name);
      call @runtime@.restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;

  call @runtime@.drop_parked(parked);
  return refreshes;
end $routine$;
