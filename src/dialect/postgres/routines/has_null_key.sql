
-- Whether any row of the batch has a NULL in its key.
create or replace function @runtime@.has_null_key(parts text[])
returns boolean language plpgsql as $routine$
declare
  has_null boolean;
begin
  execute format('select true from pg_temp.delsert_batch where num_nulls(%s) > 0 limit 1', array_to_string(parts, ', '))
    into has_null;
  return has_null is true;
end $routine$;
