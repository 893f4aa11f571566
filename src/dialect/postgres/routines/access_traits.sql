
-- A relation's owner, grants, row security and security labels. Keys hold roles by number, since a name can change.
-- A part of traits(): `c` is the relation's row in pg_class, and `t` its name with its schema.
-- https://www.postgresql.org/docs/current/ddl-priv.html
create or replace function @runtime@.access_traits(c pg_class, t text, recorded jsonb)
returns table (kind text, name text, id text, definition text, creation text, removal text)
language plpgsql as $routine$
#variable_conflict use_column
begin
  return query
    select 'owner', c.relowner::regrole::text, c.relowner::text, null,
           format('alter table %s owner to %s', t, c.relowner::regrole),
           format('alter table %s owner to current_user', t);

  if c.relacl is not null or exists (select from pg_attribute where attrelid = c.oid and attacl is not null) then
    return query
      select case when giver is null then 'grant' else 'passed grant' end,
             concat_ws(' by ', what, giver::regrole), id, null,
             case when giver is null then 'grant ' || what
                  else format('call @runtime@.pass_on(%L, %s, %L, %L, %L, %L)',
                              t, giver, privilege_type, col, what, id) end,
             null
      from (select null, c.relacl
            union all
            select attname::text, attacl from pg_attribute
            where attrelid = c.oid and attacl is not null and not attisdropped) as lists (col, acl),
        aclexplode(acl),
        concat_ws(' ', privilege_type, '(' || quote_ident(col) || ')', 'on', t, 'to',
                  coalesce(nullif(grantee, 0)::regrole::text, 'public'),
                  case when is_grantable then 'with grant option' end) as what,
        concat_ws(' ', privilege_type, col, grantee, is_grantable) as id,
        lateral (select coalesce(nullif(grantor, c.relowner),
                                 nullif(recorded ->> ('passed grant ' || id), 'true')::oid)) as passed (giver)
      where grantee <> c.relowner;
  end if;

  return query
    select 'row security', verb, null, null, format('alter table %s %s row level security', t, verb),
           format('alter table %s %s row level security', t, opposite)
    from (values ('enable', 'disable', c.relrowsecurity), ('force', 'no force', c.relforcerowsecurity))
      as flags (verb, opposite, is_set)
    where is_set;

  return query
    select 'security label', provider || coalesce(' on column ' || attname, ''),
           concat_ws(' ', provider, attname, md5(label)), null, head || quote_literal(label), head || 'null'
    from pg_seclabel left join pg_attribute on (attrelid, attnum) = (objoid, objsubid),
      format('security label for %I on %s is ', provider, case
        when attname is not null then format('column %s.%I', t, attname)
        when c.relkind = 'v' then 'view ' || t
        when c.relkind = 'm' then 'materialized view ' || t
        else 'table ' || t end) as head
    where (objoid, classoid) = (c.oid, 'pg_class'::regclass);
end $routine$;
