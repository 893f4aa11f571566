
-- A relation's owner, grants and row security. Keys hold roles by number, so that they outlast a role's name.
create or replace function pg_temp.delsert_access_traits(c pg_class, t text, recorded jsonb)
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
                  else format('call pg_temp.delsert_pass_on(%L, %s, %L, %L, %L, %L)',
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
end $routine$;
