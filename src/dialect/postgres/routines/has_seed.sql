
-- Whether the table was loaded from the file with this checksum, and has not been touched since.
-- If so, its rows count as the node's.
create or replace function @runtime@.has_seed(target text, checksum text) returns boolean
language plpgsql as $routine$
declare
  relation constant oid := to_regclass(target);
  noted constant text := substring(@runtime@.type_comment(relation) from '(?n)^delsert: seed (.*)$');
  state record;
begin
  if starts_with(noted, checksum) is not true or not @runtime@.may_stay(relation) then
    return false;
  end if;

  -- A load may refresh a materialized view on the table, whose other inputs may have changed.
  perform from @runtime@.views_on(relation) where (select relkind from pg_class where oid = id) = 'm';
  if found then
    return false;
  end if;

  state := @runtime@.seed_state(target);
  if noted is distinct from checksum || ' ' || state.digest then
    return false;
  end if;
  call @runtime@.count_rows(state.row_count);
  return true;
end $routine$;
