
-- The access rules and the objects of every relation that has a record, by the keys of traits(), but faster.
-- An object comes with its number, which tells one that was made again. `origin` is what the record says of each.
create or replace function @runtime@.list_access()
returns table (relation oid, key text, number oid, origin text, removal text)
language plpgsql set search_path = pg_catalog set jit = off as $routine$
begin
  return query
    with recorded as materialized (
      select c.oid as id, c.oid::regclass as t, relowner, relacl, relrowsecurity,
             @runtime@.read_record(c.oid) as made
      from pg_description join pg_type on pg_type.oid = objoid join pg_class c on c.oid = typrelid
      where classoid = 'pg_type'::regclass and description like '%delsert: the project made %'
        and pg_has_role(relowner, 'usage'))
    select id, k, n, made ->> k, undoing from recorded, lateral (
      select concat_ws(' ', 'grant', privilege_type, col, grantee, is_grantable), 0::oid,
             format('revoke %s %s on %s from %s cascade', privilege_type, '(' || quote_ident(col) || ')', t,
                    coalesce(nullif(grantee, 0)::regrole::text, 'public'))
      from (select null, relacl
            union all
            select attname::text, attacl from pg_attribute
            where attrelid = id and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl)
      where grantor = relowner and grantee <> relowner
      union all
      select 'policy ' || polname, oid, format('drop policy %I on %s', polname, t) from pg_policy where polrelid = id
      union all
      select 'index ' || relname, oid, null from pg_index join pg_class on oid = indexrelid
      where indrelid = id and not exists (
        select from pg_constraint where (conindid, conrelid) = (indexrelid, id) and contype <> 'f')
      union all
      select case when conrelid = id then 'constraint ' else 'reference ' || conrelid::regclass || '.' end || conname,
             oid, null
      from pg_constraint where oid = any (array(
        select objid from pg_depend
        where (refclassid, refobjid, classid) = ('pg_class'::regclass, id, 'pg_constraint'::regclass)))
      union all
      select 'not null ' || attname, 0, null from pg_attribute where attrelid = id and attnum > 0 and attnotnull
      union all
      select 'trigger ' || tgname, oid, null from pg_trigger where tgrelid = id and not tgisinternal
      union all
      select 'row security enable', 0, null where relrowsecurity) as given (k, n, undoing);
end $routine$;
