-- delsert snapshot 1
-- node: "routine.delsert.traits"

-- What a relation has besides its rows, each with the statement that gives it to another relation of the same name.
-- Indexes and constraints that delsert made are left out: the script makes those that the project still wants.
create or replace function pg_temp.delsert_traits(relation oid)
returns table (early boolean, kind text, name text, definition text, creation text, removal text)
language plpgsql set search_path = pg_catalog as $routine$
#variable_conflict use_column
declare
  c pg_class; t text;
begin
  select * into c from pg_class where oid = relation;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);
  return query
    select true, 'owner', c.relowner::regrole::text, null, format('alter table %s owner to %s', t, c.relowner::regrole), null
    where pg_get_userbyid(c.relowner) <> current_user
    union all
    select true, 'grant', statement, null, statement, null
    from (select '', c.relacl union all select format('(%I)', attname), attacl from pg_attribute
          where attrelid = relation and attacl is not null and not attisdropped) as lists (col, acl), aclexplode(acl),
      format('grant %s %s on %s to %s %s', privilege_type, col, t, coalesce(nullif(grantee, 0)::regrole::text, 'public'),
             case when is_grantable then 'with grant option' end) as statement
    where grantee <> c.relowner
    union all
    select true, 'comment', coalesce(attname::text, ''), null,
           format('comment on %s is %L', coalesce('column ' || t || '.' || quote_ident(attname), '{kind} ' || t), description), null
    from pg_description left join pg_attribute on (attrelid, attnum) = (objoid, objsubid)
    where (objoid, classoid) = (relation, 'pg_class'::regclass) and attisdropped is not true;
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select false, 'index', relname::text, indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), 'drop index ' || indexrelid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = relation and indisvalid and (c.relkind = 'm' or relname !~ '^delsert_(key|index)_')
        and not exists (select from pg_constraint where conindid = indexrelid and conrelid = relation and contype <> 'f')
      union all
      (select false, case when conrelid = relation then 'constraint' else 'reference' end, conrelid::regclass || '.' || conname,
              conrelid::regclass || pg_get_constraintdef(k.oid),
              format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
                -- A model's own foreign key is checked when that model is next built.
                || case when by_contract then format('%s; comment on constraint %I on %s is %L', case when convalidated then ' not valid' end,
                                                     conname, conrelid::regclass, 'delsert: contract') else '' end,
              format('alter table %s drop constraint %I', conrelid::regclass, conname)
       from pg_constraint k, lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract') as made (by_contract)
       where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid) = ('pg_class'::regclass, relation, 'pg_constraint'::regclass))
         and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0 and not (by_contract and conrelid = relation)
       order by contype = 'f')
      union all
      select false, 'trigger', tgname::text, null,
             pg_get_triggerdef(oid) || case tgenabled when 'O' then '' else format('; alter table %s %s trigger %I', t,
               case tgenabled when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, tgname) end,
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = relation and not tgisinternal;
  end if;
  return query
    select false, 'policy', polname::text, null,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t, case when polpermissive then 'permissive' else 'restrictive' end,
             case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
             (select string_agg(coalesce(nullif(id, 0)::regrole::text, 'public'), ', ') from unnest(polroles) id),
             'using (' || pg_get_expr(polqual, relation) || ')', 'with check (' || pg_get_expr(polwithcheck, relation) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = relation
    union all
    select false, 'row security', verb, null, format('alter table %s %s row level security', t, verb), null
    from (values ('enable', c.relrowsecurity), ('force', c.relforcerowsecurity)) as flags (verb, is_set) where is_set
    union all
    select false, 'rule', rulename::text, null, pg_get_ruledef(oid), format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = relation and rulename <> '_RETURN'
    union all
    select false, 'replica identity', identity, null, format('alter table %s replica identity %s', t, identity), null
    from (select 'full' where c.relreplident = 'f' union all select 'nothing' where c.relreplident = 'n' and c.relkind = 'r'
          union all select format('using index %I', relname) from pg_index join pg_class i on i.oid = indexrelid
          where indrelid = relation and indisreplident) as chosen (identity)
    union all
    select false, 'statistics', stxname::text, null, pg_get_statisticsobjdef(oid), format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = relation;
end $routine$;
