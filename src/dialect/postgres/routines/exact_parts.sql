
-- The parts of a key, each in a form that equals only the same text. A nondeterministic collation takes 'a' for 'A':
-- https://www.postgresql.org/docs/current/collation.html#COLLATION-NONDETERMINISTIC
create or replace function @runtime@.exact_parts(parts text[]) returns text[] language plpgsql as $routine$
declare
  batch constant oid := to_regclass('pg_temp.delsert_batch');
  is_loose boolean;
begin
  -- The batch has the collations of the table by now. The database's default has the number 100.
  perform from pg_attribute where attrelid = batch and attcollation > 100;
  if found then
    perform from pg_attribute
    where attrelid = batch and not (select collisdeterministic from pg_collation where oid = attcollation);
  end if;
  if not found then
    return parts;
  end if;

  for n in 1..cardinality(parts) loop
    begin
      execute format('select not collisdeterministic from pg_collation where oid = (
                        select pg_collation_for(%s)::regcollation from pg_temp.delsert_batch limit 1)', parts[n])
        into is_loose;
      if is_loose then
        parts[n] := parts[n] || ' collate "C"';
      end if;
    exception when datatype_mismatch then  -- its type has no collation
    end;
  end loop;
  return parts;
end $routine$;
