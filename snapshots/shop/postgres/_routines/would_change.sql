-- delsert snapshot 1
-- node: "routine.delsert.would_change"
-- generator: 2

-- Whether any value of a column would be rounded, cut or refused by another type.
create or replace function @runtime@.would_change(relation text, name text, own_type text, other_type text)
returns boolean language plpgsql as $routine$
declare
  test constant text := 'select exists (select from %s where %s::%s::%s%s is distinct from %2$s%5$s)';
  changes boolean;
begin
  begin
    execute format(test, relation, name, other_type, own_type, '') into changes;
  exception when undefined_function then  -- a type with no equality, such as json
    execute format(test, relation, name, other_type, own_type, '::text') into changes;
  end;
  return changes;
exception when data_exception or integrity_constraint_violation or cannot_coerce then
  return true;
end $routine$;
