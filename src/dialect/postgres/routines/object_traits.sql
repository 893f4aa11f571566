
-- The objects that belong to a relation, and the foreign keys to it, in an order in which they can be made.
-- A part of traits(): `c` is the relation's row in pg_class, and `t` its name with its schema.
-- https://www.postgresql.org/docs/current/functions-info.html#FUNCTIONS-INFO-CATALOG
create or replace function @runtime@.object_traits(c pg_class, t text)
returns table (kind text, name text, id text, definition text, creation text, removal text)
language plpgsql as $routine$
#variable_conflict use_column
declare
  states constant jsonb := '{"D": "disable", "R": "enable replica", "A": "enable always"}';
begin
  if c.relhasindex or c.relchecks > 0 or c.relhastriggers then
    return query
      select 'index', relname::text, null, indisunique || substring(pg_get_indexdef(i.oid) from ' USING .*'),
             regexp_replace(pg_get_indexdef(i.oid), ' ON ONLY ', ' ON ')
               || coalesce((select format('; alter index %s set tablespace %I', i.oid::regclass, spcname)
                            from pg_tablespace where oid = i.reltablespace), ''),
             'drop index ' || i.oid::regclass
      from pg_index join pg_class i on i.oid = indexrelid
      where indrelid = c.oid and indisvalid and not starts_with(relname, 'delsert_early_')
        and not exists (select from pg_constraint where (conindid, conrelid) = (i.oid, c.oid) and contype <> 'f');

    -- dbt makes a contract's constraints on <name>__dbt_tmp, and PostgreSQL names them after as much of that as fits.
    return query
      select case when conrelid = c.oid then 'constraint' else 'reference' end,
             case when conrelid = c.oid then conname::text else conrelid::regclass || '.' || conname end,
             null, conrelid::regclass || ' ' || pg_get_constraintdef(k.oid),
             format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid))
               -- Another model's foreign key is checked when that model is next built.
               || case when conrelid <> c.oid and convalidated
                        and (by_contract or @runtime@.read_record(conrelid) ? ('constraint ' || conname))
                       then ' not valid' else '' end
               || case when by_contract then format('; comment on constraint %I on %s is %L',
                                                    conname, conrelid::regclass, 'delsert: contract') else '' end,
             format('alter table %s drop constraint %I', conrelid::regclass, conname)
      from pg_constraint k,
        lateral (select obj_description(k.oid, 'pg_constraint') is not distinct from 'delsert: contract'
                   or conname ~ '__dbt_tmp_(.*_)?(pkey|key|check|fkey|excl)[0-9]*$'
                   or octet_length(conname) > 60 and conname ~ '__(d|db|dbt|dbt_|dbt_t|dbt_tm)_') as m (by_contract)
      where k.oid in (select objid from pg_depend where (refclassid, refobjid, classid)
                        = ('pg_class'::regclass, c.oid, 'pg_constraint'::regclass))
        and contype in ('p', 'u', 'x', 'c', 'f') and conparentid = 0
      order by contype = 'f', k.oid;

    return query
      select 'clustering', relname::text, null, null, format('alter table %s cluster on %I', t, relname),
             format('alter table %s set without cluster', t)
      from pg_index join pg_class i on i.oid = indexrelid where indrelid = c.oid and indisclustered
      union all
      select 'replica identity', format('using index %I', relname), null, null,
             format('alter table %s replica identity using index %I', t, relname),
             format('alter table %s replica identity default', t)
      from pg_index join pg_class i on i.oid = indexrelid where indrelid = c.oid and indisreplident
      union all
      select 'trigger', tgname::text, null, null,
             pg_get_triggerdef(oid) || coalesce('; alter table ' || t || ' ' || (states ->> tgenabled::text)
                                                || ' trigger ' || quote_ident(tgname), ''),
             format('drop trigger %I on %s', tgname, t)
      from pg_trigger where tgrelid = c.oid and not tgisinternal;
  end if;

  return query
    select 'policy', polname::text, null, case when polpermissive then 'permissive' else 'restrictive' end,
           format('create policy %I on %s as %s for %s to %s %s %s', polname, t,
             case when polpermissive then 'permissive' else 'restrictive' end,
             '{"r": "select", "a": "insert", "w": "update", "d": "delete", "*": "all"}'::jsonb ->> polcmd::text,
             (select string_agg(coalesce(nullif(role, 0)::regrole::text, 'public'), ', ') from unnest(polroles) role),
             'using (' || pg_get_expr(polqual, c.oid) || ')',
             'with check (' || pg_get_expr(polwithcheck, c.oid) || ')'),
           format('drop policy %I on %s', polname, t)
    from pg_policy where polrelid = c.oid
    union all
    select 'rule', rulename::text, null, null,
           pg_get_ruledef(oid) || coalesce(' alter table ' || t || ' ' || (states ->> ev_enabled::text)
                                           || ' rule ' || quote_ident(rulename), ''),
           format('drop rule %I on %s', rulename, t)
    from pg_rewrite where ev_class = c.oid and rulename <> '_RETURN'
    union all
    select 'replica identity', identity, null, null, format('alter table %s replica identity %s', t, identity),
           format('alter table %s replica identity default', t)
    from (select case c.relreplident when 'f' then 'full' else 'nothing' end) as chosen (identity)
    where c.relreplident in ('f', 'n') and c.relkind in ('r', 'p')
    union all
    select 'statistics', stxname::text, null, null, pg_get_statisticsobjdef(oid),
           format('drop statistics %s.%I', stxnamespace::regnamespace, stxname)
    from pg_statistic_ext where stxrelid = c.oid;
end $routine$;
