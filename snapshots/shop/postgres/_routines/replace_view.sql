-- delsert snapshot 1
-- node: "routine.delsert.replace_view"

-- Redefines the view in place where its columns allow. Otherwise it is made anew and swapped in.
create or replace function pg_temp.delsert_replace_view(target text, fresh text, rebuilt_next text[], query text) returns jsonb
language plpgsql as $routine$
declare
  kind "char"; options text;
begin
  -- CREATE OR REPLACE would reset options such as security_invoker.
  select relkind, 'with (' || array_to_string(reloptions, ', ') || ')' into kind, options from pg_class where oid = to_regclass(target);
  if kind is null or kind = 'v' then
    begin
      execute format('create or replace view %s %s as %s', target, options, query);
      call pg_temp.delsert_sweep();
      return null;
    exception when invalid_table_definition then
    end;
  end if;
  execute format('create view %s %s as %s', fresh, case when kind = 'v' then options end, query);
  return pg_temp.delsert_swap(target, fresh, rebuilt_next);
end $routine$;
