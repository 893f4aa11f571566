
-- Waits for any other run of this model, makes the schema, and tells whether the table exists.
-- `database` is the one that the script was compiled for, or '' for any.
-- https://www.postgresql.org/docs/current/explicit-locking.html#ADVISORY-LOCKS
create or replace function @runtime@.open(target text, database text) returns boolean
language plpgsql as $routine$
declare
  parts constant text[] := parse_ident(target);
  stored record;
begin
  perform pg_advisory_xact_lock(hashtextextended('delsert ' || target, 0));

  -- A query, not to_regclass(): its cache can be stale after the wait.
  select oid, relkind, relhastriggers into stored from pg_class
  where relname = parts[2]::name and relnamespace = (select oid from pg_namespace where nspname = parts[1]::name);
  if not found or database not in ('', current_database()) then
    call @runtime@.make_schema(target, database);
    return false;
  end if;

  -- Two models that read a table and drop their foreign keys to it would deadlock. A foreign key is a trigger, which
  -- a partitioned table may leave to its partitions.
  if stored.relhastriggers or stored.relkind = 'p' then
    perform pg_advisory_xact_lock(hashtextextended('delsert keys to ' || confrelid, 0))
    from (select distinct confrelid from pg_constraint
          where conrelid = stored.oid and contype = 'f' order by 1) as parents;
  end if;
  return stored.relkind in ('r', 'p');
end $routine$;
