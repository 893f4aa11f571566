
-- The keys of the traits that the project gave a relation, or NULL where no script has kept that record.
-- The key "nothing else" says that it goes back to the build, as it does not on a table that dbt made.
-- A grant that another role passed on may be there too, with that role in place of `true`.
-- What an on-run hook gave has "on-run" there, and after a rebuild "until the end of" and the run's name.
create or replace function @runtime@.read_record(relation oid) returns jsonb language plpgsql as $routine$
begin
  return substring(@runtime@.type_comment(relation) from '(?n)^delsert: the project made (.*)$')::jsonb;
end $routine$;
