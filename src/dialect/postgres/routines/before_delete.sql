
-- Fails if row security may hide rows from a delete. Returns what after_delete() needs.
-- https://www.postgresql.org/docs/current/ddl-rowsecurity.html
create or replace function @runtime@.before_delete(target text) returns jsonb language plpgsql as $routine$
begin
  if row_security_active(target) then
    call @runtime@.refuse_hidden(target, 'rd');
  end if;

  -- A foreign key to a table is a trigger on it.
  if (select relhastriggers or relhassubclass from pg_class where oid = target::regclass) then
    return @runtime@.cascade_counts(target);
  end if;
  return null;
end $routine$;
