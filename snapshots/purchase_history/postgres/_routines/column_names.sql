-- delsert snapshot 1
-- node: "routine.delsert.column_names"
-- generator: 2

-- A relation's columns, in order.
create or replace function @runtime@.column_names(relation oid) returns text[] language plpgsql as $routine$
begin
  return array(select attname from pg_attribute
               where attrelid = relation and attnum > 0 and not attisdropped order by attnum);
end $routine$;
