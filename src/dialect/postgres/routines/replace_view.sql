
-- Redefines the view in place where its columns allow. Otherwise it is made anew and swapped in.
-- Returns the traits that wait for carry_over().
-- https://www.postgresql.org/docs/current/sql-createview.html
create or replace function @runtime@.replace_view(target text, query text, rebuilt_next text[] = '{}')
returns jsonb language plpgsql as $routine$
declare
  fresh constant text := @runtime@.side_relation(target);
  kind "char";
  options text;
  recorded boolean;
  fits boolean := false;
begin
  -- CREATE OR REPLACE would reset options such as security_invoker.
  select relkind, 'with (' || array_to_string(reloptions, ', ') || ')',
         @runtime@.read_record(oid) - 'nothing else' <> '{}'
  into kind, options, recorded from pg_class where oid = to_regclass(target);
  if kind is null or kind = 'v' then
    begin
      call @runtime@.run_locking(format('create or replace view %s %s as (%s)', target, options, query));
      fits := true;
    exception when invalid_table_definition then  -- it has other columns
    end;
  end if;

  if not fits then
    execute format('create view %s as (%s)', fresh, query);
    return @runtime@.swap(target, fresh, rebuilt_next);
  end if;

  -- The view may have been the last to read a parked relation.
  call @runtime@.drop_parked();

  -- On-run hooks are watched only on relations that have a record.
  if recorded is null then
    call @runtime@.write_record(target::regclass, '{}');
  end if;
  if recorded is not true then
    return null;
  end if;

  -- Others' traits stay on the view, but for the grants that they passed on.
  return jsonb_path_query_array(
    @runtime@.strip_traits(
      target, (select jsonb_agg(t) from @runtime@.traits(target::regclass) t)),
    '$[*] ? (@.made == true || @.kind == "passed grant")');
end $routine$;
