
-- The comment on a relation's row type, where scripts keep their notes. obj_description() takes longer.
create or replace function @runtime@.type_comment(relation oid) returns text language plpgsql as $routine$
declare
  row_type constant oid := (select reltype from pg_class where oid = relation);
begin
  return (select description from pg_description where (objoid, classoid) = (row_type, 'pg_type'::regclass));
end $routine$;
