
-- Takes back every privilege on a relation and its columns but its owner's, those that were passed on too.
-- https://www.postgresql.org/docs/current/sql-revoke.html
create or replace procedure @runtime@.revoke_all(relation text) language plpgsql as $routine$
declare
  owner constant oid := (select relowner from pg_class where oid = relation::regclass);
  step text;
  roles text;
begin
  -- CASCADE reaches what a role passed on of a column only if that role holds the column itself.
  for step in
    select format('grant %s (%I) on %s to %s with grant option', privilege_type, attname, relation, grantor::regrole)
    from pg_attribute, aclexplode(attacl) where attrelid = relation::regclass and not attisdropped and grantor <> owner
  loop
    execute step;
  end loop;

  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from (select relacl from pg_class where oid = relation::regclass
        union all
        select attacl from pg_attribute where attrelid = relation::regclass and not attisdropped) as lists (acl),
    aclexplode(acl)
  where grantee <> owner;
  if roles is not null then
    execute format('revoke all on %s from %s cascade', relation, roles);
  end if;
end $routine$;
