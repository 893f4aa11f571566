
-- A view as the server understands it: its query with every name resolved and every constant read, its columns, and
-- the objects that it uses. Under these settings two different names, times or floats never look the same.
create or replace function @runtime@.view_meaning(relation oid) returns text[]
language plpgsql set search_path = pg_catalog set datestyle = iso set extra_float_digits = 3 as $routine$
declare
  rule record;
  used text[];
  inner_columns text[];
begin
  select oid, ev_action::text as tree into rule from pg_rewrite where ev_class = relation and rulename = '_RETURN';

  -- The text does not tell which operator is behind NULLIF or USING.
  used := array(select concat_ws(' ', refclassid, refobjid, refobjsubid) from pg_depend
                where (classid, objid) = ('pg_rewrite'::regclass, rule.oid) and refobjid <> relation order by 1);

  -- Nor which columns make up the whole row of a join, as in to_jsonb(j). They are fixed when the view is made.
  inner_columns := array(select (regexp_matches(rule.tree, E':colnames [(](?:[^)\\\\]|\\\\.)*', 'g'))[1]);

  return array[pg_get_viewdef(relation), @runtime@.column_shape(relation)] || used || inner_columns;
end $routine$;
