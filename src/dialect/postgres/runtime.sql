-- It installs the routines that the other scripts call. Each runs with its caller's rights, and has the version
-- @version@ in its name, so that other releases of delsert can keep theirs beside it. If this version is there, nothing
-- changes. The schema also gets the table `runs`, which is the record of runs. No table, view or index depends on a
-- routine: dropping the schema removes them all, and that record with them.
do /* delsert runtime */ $runtime$
declare
  runtime_schema constant name := @schema@;
  target_schema constant name := @target@;
  target_database constant text := @database@;
  profile_role constant name := @role@;
  routines_wanted constant bigint := @count@;
  records_runs constant boolean := @records@;

  callers_role constant text := pg_catalog.current_setting('role');
  callers_path constant text := pg_catalog.current_setting('search_path');
  callers_checks constant text := pg_catalog.current_setting('check_function_bodies');

  is_installed boolean;
  lacks_runs boolean;
  writers name[];
  existing record;
  installer name;
  statement text;
begin
  -- Nothing that another role has put on the caller's search path takes part in the installation.
  set local search_path = pg_catalog, pg_temp;
@encoding@
  if target_database not in ('', current_database()) then
    raise exception 'runtime.sql was compiled for the database %, not %', target_database, current_database();
  end if;

  -- Of two runs that find the routines missing, one waits for the other and then looks again.
  for has_lock in 0..1 loop
    select count(distinct proname) = routines_wanted into is_installed
    from pg_proc join pg_namespace n on n.oid = pronamespace
    where nspname = runtime_schema and proname ~ '_@version@$';
    exit when is_installed or has_lock = 1;

    -- Only at this level does a transaction see what was committed while it waited.
    if current_setting('transaction_isolation') <> 'read committed' then
      commit;
      set transaction isolation level read committed;
      set local search_path = pg_catalog, pg_temp;
    end if;
    perform pg_advisory_xact_lock(hashtextextended('delsert runtime ' || runtime_schema, 0));
  end loop;

  -- Whoever can write in the schema can run code as this role. So its owner must be a superuser, the owner of the
  -- database or of the target schema, the profile's role, or a role whose rights this one has. The last does not count
  -- for a superuser, which has every role's rights. Membership alone is not enough: from version 16 on, a role is a
  -- member of each that it has created.
  select n.oid, nspowner::regrole as owner,
         rolsuper
           or nspowner = datdba
           or nspowner in (select nspowner from pg_namespace where nspname = target_schema)
           or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off'
           or pg_has_role(nspowner, 'member') and rolname is not distinct from profile_role as is_trusted
  into existing
  from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner
  where nspname = runtime_schema and datname = current_database();

  if not existing.is_trusted then
    raise exception 'the schema % belongs to %, whose routines % does not trust', runtime_schema, existing.owner,
      current_user
      using hint = 'Give the schema to the owner of the database, name another in the setting runtime_schema, '
                   'or compile with --standalone.';
  elsif has_schema_privilege('public', existing.oid, 'create') then
    raise exception 'every role may write in the schema %, so its routines are not trusted', runtime_schema
      using hint = format('revoke create on schema %I from public', runtime_schema);
  end if;

  -- A script calls its first routine before it takes the profile's role. Only an owner's installation can allow that.
  if not has_schema_privilege(existing.oid, 'usage') and (is_installed or not pg_has_role(existing.owner, 'member'))
  then
    raise insufficient_privilege using
      message = format('%s may not use the schema %s', current_user, runtime_schema),
      hint = format('Compile with --standalone, which installs nothing, or have %s run: '
                    'grant usage on schema %I to public', existing.owner, runtime_schema);
  end if;

  lacks_runs := records_runs
    and not exists (select from pg_class where relnamespace = existing.oid and relname = 'runs');
  writers := array[coalesce(profile_role, current_user)]
    || array(select pg_get_userbyid(nspowner) from pg_namespace where nspname = target_schema);

  if is_installed then
    if lacks_runs then
      call @make_runs@(runtime_schema, profile_role, writers);
    end if;
    perform set_config('search_path', callers_path, true);
    return;
  end if;

  -- Every role trusts a superuser, and every login that shares the profile's role trusts that. A login that has
  -- switched to another role comes last, and only if that role would trust it.
  select rolname into installer
  from pg_roles r, pg_database
  where datname = current_database()
    and (rolname in (current_user, profile_role) or rolname = session_user and (rolsuper or r.oid = datdba))
    and coalesce(has_schema_privilege(r.oid, existing.oid, 'create'), has_database_privilege(r.oid, datname, 'create'))
  order by case when rolname = current_user and rolsuper then 1
                when rolname = profile_role then 2
                when rolname = current_user then 3 end
  limit 1;

  if installer is null and existing.oid is null then
    raise insufficient_privilege using
      message = format('%s may not make the schema %s, for the routines of delsert', current_user, runtime_schema),
      hint = format('Compile with --standalone, which installs nothing, or have the schema made: '
                    'create schema %I authorization %I', runtime_schema, coalesce(profile_role, current_user));
  elsif installer is null then
    raise insufficient_privilege using
      message = format('%s may not install this version of the routines in %s', current_user, runtime_schema),
      hint = format('Compile with --standalone, which installs nothing, or have %s run runtime.sql.', existing.owner);
  elsif installer <> current_user then
    perform set_config('role', installer, true);
  end if;

  if existing.oid is null then
    execute format('create schema %I', runtime_schema);

    -- Default privileges may have let other roles write there.
    for statement in
      select format('revoke create on schema %I from %s', nspname,
                    coalesce(nullif(grantee, 0)::regrole::text, 'public'))
      from pg_namespace, aclexplode(nspacl)
      where nspname = runtime_schema and privilege_type = 'CREATE' and grantee <> nspowner
    loop
      execute statement;
    end loop;
  end if;

  -- The routines call each other, so none can be checked before all exist.
  set local check_function_bodies = off;
@routines@
  -- Any role may call them, since they give it no right that it lacks.
  for statement in
    select format('grant usage on schema %I to public', nspname)
    from pg_namespace
    where nspname = runtime_schema and pg_has_role(nspowner, 'usage')
    union all
    select format('grant execute on routine %s to public', p.oid::regprocedure)
    from pg_proc p join pg_namespace n on n.oid = pronamespace
    where nspname = runtime_schema and proname ~ '_@version@$'
      and not has_function_privilege('public', p.oid, 'execute')
  loop
    execute statement;
  end loop;

  if lacks_runs then
    call @make_runs@(runtime_schema, profile_role, writers);
  end if;

  perform set_config('role', callers_role, true);
  perform set_config('check_function_bodies', callers_checks, true);
  perform set_config('search_path', callers_path, true);
end $runtime$;
