
-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
-- `database` is the one that the script was compiled for, or '' for any.
-- https://www.postgresql.org/docs/current/explicit-locking.html#ADVISORY-LOCKS
create or replace function @runtime@.open(target text, database text) returns boolean
language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
begin
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));

  -- Two models that read a table and drop their foreign keys to it would deadlock.
  perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || confrelid, 0))
  from (select distinct confrelid from pg_constraint
        where conrelid = to_regclass(target) and contype = 'f' order by 1) as parents;

  call @runtime@.make_schema(target, database);

  -- A query, not to_regclass(): its cache can be stale after the wait.
  return exists (select from pg_class c join pg_namespace n on n.oid = relnamespace
                 where (nspname, relname) = (parts[1]::name, parts[2]::name) and relkind in ('r', 'p'));
end $routine$;
