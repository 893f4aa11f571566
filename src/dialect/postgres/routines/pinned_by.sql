
-- What is tied to the relation `old` itself, and cannot be moved to `fresh`.
-- https://www.postgresql.org/docs/current/catalog-pg-depend.html
create or replace function @runtime@.pinned_by(old oid, fresh oid)
returns text language plpgsql as $routine$
begin
  if @runtime@.stands_alone(old) then
    return null;
  end if;

  return (select string_agg(distinct pin, ', ') from pg_class c, lateral (
    select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
    where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype)
      and d.objid <> old
      and (d.classid = 'pg_publication_rel'::regclass
        or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
           and not exists (select from pg_depend own where own.deptype in ('a', 'i')
                             and (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old))
           and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                           where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN'
                             and pg_has_role(r.relowner, 'usage')))
    union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
    union all select 'its partitions' where relkind = 'p'
    union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    -- A column that the model fills cannot be made a generated one afterwards.
    union all select 'its generated column ' || a.attname from pg_attribute a
      join pg_attribute b on (b.attrelid, b.attname, b.attgenerated) = (fresh, a.attname, '')
      where a.attrelid = old and a.attgenerated <> ''
        and not coalesce(@runtime@.read_record(old) ? ('generated column ' || a.attname), false)
  ) as pinned (pin) where c.oid = old);
end $routine$;
