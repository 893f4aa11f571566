
-- Whether the relation is this role's, and the project has given it no more than grants and comments. Anything else,
-- such as an index or an option, ends with each build, and that takes the build's exclusive lock.
create or replace function @runtime@.may_stay(relation oid) returns boolean language plpgsql as $routine$
begin
  perform from jsonb_object_keys(@runtime@.read_record(relation)) as key
  where key !~ '^(nothing else$|grant |passed grant |comment )';
  return not found and pg_has_role((select relowner from pg_class where oid = relation), 'usage');
end $routine$;
