
-- Whether a relation is a table of this role's with no parent, on which nothing depends: no view, index, constraint,
-- default, trigger, policy or publication.
-- https://www.postgresql.org/docs/current/catalog-pg-depend.html
create or replace function @runtime@.stands_alone(relation oid) returns boolean
language plpgsql set plan_cache_mode = force_generic_plan as $routine$
declare
  c pg_class;
begin
  select * into c from pg_class where oid = relation;
  if not found or c.relkind <> 'r' or not pg_has_role(c.relowner, 'usage') then
    return false;
  end if;

  -- Its row type, the array of that and its TOAST table are parts of it.
  perform from pg_depend
  where (refclassid, refobjid) = ('pg_class'::regclass, relation)
    and not (deptype = 'i' and (classid = 'pg_type'::regclass or objid = c.reltoastrelid))
  union all
  select from pg_depend where (refclassid, refobjid) = ('pg_type'::regclass, c.reltype) and deptype <> 'i'
  union all
  select from pg_inherits where inhrelid = relation;
  return not found;
end $routine$;
