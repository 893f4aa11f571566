
-- A view as the server understands it: its query with every name resolved and every constant read, its columns, and
-- the objects that it uses. The text alone would not tell which operator is behind NULLIF or USING.
-- Under these settings two different names, times or floats never look the same.
create or replace function @runtime@.view_meaning(relation oid) returns text[]
language plpgsql set search_path = pg_catalog set datestyle = iso set extra_float_digits = 3 as $routine$
declare
  rule constant oid := (select oid from pg_rewrite where ev_class = relation and rulename = '_RETURN');
begin
  return array[pg_get_viewdef(relation), @runtime@.column_shape(relation)] || array(
    select concat_ws(' ', refclassid, refobjid, refobjsubid) from pg_depend
    where (classid, objid) = ('pg_rewrite'::regclass, rule) and refobjid <> relation order by 1);
end $routine$;
