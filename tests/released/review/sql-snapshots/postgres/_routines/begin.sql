-- delsert snapshot 1
-- node: "routine.delsert.begin"

-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
create or replace function pg_temp.delsert_begin(target text, database text) returns boolean language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  if database not in ('', current_database()) then
    raise exception '% was compiled for the database %, not %', target, database, current_database();
  end if;
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));
  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || refobjid, 0)) from (
    select distinct confrelid as refobjid from pg_constraint where conrelid = to_regclass(target) and contype = 'f' order by 1) parents;
  -- Queries, not to_regclass(): its cache can be stale after the wait.
  if not exists (select from pg_namespace where nspname = parts[1]::name) then
    begin
      execute format('create schema %I', parts[1]);
    exception when unique_violation or duplicate_schema then  -- another model just made it
    end;
  end if;
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;
