
-- Makes the table `runs` in `home`, if this role or the profile's may. A message may quote data, so only the schema's
-- owner and the `writers` get any right to it.
create or replace procedure @runtime@.make_runs(home name, profile_role name, writers name[])
language plpgsql set search_path = pg_catalog, pg_temp as $routine$
declare
  runs constant text := format('%I.runs', home);
  callers_role constant text := current_setting('role');
  owner constant name := (select pg_get_userbyid(nspowner) from pg_namespace where nspname = home);
  statement text;
begin
  if not has_schema_privilege(home, 'create') and profile_role is not null then
    perform set_config('role', profile_role, true);
  end if;
  if not has_schema_privilege(home, 'create') or current_setting('transaction_read_only')::boolean then
    perform set_config('role', callers_role, true);
    return;
  end if;

  perform pg_advisory_xact_lock(hashtextextended('delsert runtime ' || home, 0));
  execute format($sql$
    create table %s (
      invocation_id text not null, unique_id text not null, name text not null, resource_type text not null,
      status text not null, started_at timestamptz not null, finished_at timestamptz not null,
      deleted bigint, inserted bigint, failures bigint, message text);
    comment on table %1$s is 'delsert: the record of runs, format 1';
    create index on %1$s (invocation_id, unique_id);
    create index on %1$s (finished_at);

    -- Without this, a publication of all tables would forbid pruning.
    alter table %1$s replica identity full
  $sql$, runs);

  for statement in
    select distinct format('revoke all on %s from %s', runs, coalesce(nullif(grantee, 0)::regrole::text, 'public'))
    from pg_class, aclexplode(relacl) where oid = runs::regclass and grantee <> relowner
  loop
    execute statement;
  end loop;

  -- Every role that trusts the routines then trusts the table.
  if owner <> current_user and pg_has_role(owner, 'usage') then
    execute format('alter table %s owner to %I', runs, owner);
  end if;
  for statement in
    select format('grant select, insert, delete on %s to %I', runs, rolname) from pg_roles
    where rolname = any (writers || owner)
  loop
    execute statement;
  end loop;
  perform set_config('role', callers_role, true);
exception when duplicate_table or unique_violation or insufficient_privilege or invalid_parameter_value then
  -- Another run has made it meanwhile, or this login may not take the profile's role.
end $routine$;
