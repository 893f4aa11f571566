
-- Makes the schema that `target` names or is in, unless it exists. `database` must be this one, or '' for any.
create or replace procedure @runtime@.make_schema(target text, database text) language plpgsql as $routine$
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  -- A query, not to_regnamespace(): its cache can be stale after a wait.
  if not exists (select from pg_namespace where nspname = (parse_ident(target))[1]::name) then
    begin
      execute format('create schema %I', (parse_ident(target))[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
end $routine$;
