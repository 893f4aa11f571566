
-- Closes the relations that rebuilds of `target` have parked, since a REVOKE on the real one would never reach them.
-- Only the owners of the views that wait on them may still read.
-- https://www.postgresql.org/docs/current/rules-privileges.html
create or replace procedure @runtime@.seal_parked(target text) language plpgsql as $routine$
declare
  parked record;
  readers oid[];
  shared text[];
  step text;
begin
  for parked in
    select oid, oid::regclass::text as name, relkind, relrowsecurity, relowner from pg_class
    where relname > 'delsert_old_' and relname < 'delsert_old_a' and pg_has_role(relowner, 'usage')
      and obj_description(reltype, 'pg_type') = 'delsert: left by ' || target
  loop
    -- A security_invoker view reads with its reader's rights, which stands here as the role 0.
    readers := array(
      select distinct case when exists (select from pg_options_to_table(v.reloptions)
                                        where option_name = 'security_invoker' and option_value::boolean)
                           then 0 else v.relowner end
      from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      join pg_class v on v.oid = w.ev_class and v.oid <> parked.oid
      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, parked.oid));

    -- Those readers keep what both tables grant them, if both have the same policies.
    shared := '{}';
    if 0 = any (readers) and parked.relkind = 'r' then
      with old as (select kind, key, creation, replace(creation, split_part(removal, ' on ', 2), '') as rule
                   from @runtime@.traits(parked.oid) where name !~ '^delsert_'),
           new as (select kind, key, replace(creation, split_part(removal, ' on ', 2), '') as rule
                   from @runtime@.traits(target::regclass))
      select array(select creation from old where kind = 'grant' and key like 'grant SELECT %'
                     and key in (select key from new)) into shared
      where array(select rule from old where kind = 'policy' order by 1)
          = array(select rule from new where kind = 'policy' order by 1)
        and (select relrowsecurity from pg_class where oid = target::regclass)
          = (parked.relrowsecurity and not exists (
               select from pg_policy where (polrelid, polname) = (parked.oid, 'delsert_all_rows')));
    end if;
    shared := coalesce(shared, '{}') || array(
      select format('grant select on %s to %s', parked.name, reader::regrole) from unnest(readers) as reader
      where case when reader not in (0, parked.relowner) then has_table_privilege(reader, parked.oid, 'select') end);

    call @runtime@.revoke_all(parked.name);
    foreach step in array shared loop
      execute step;
    end loop;

    -- And they get no row of it from the moment that they lose the real table.
    continue when shared = '{}' or 0 <> all (readers) or parked.relkind <> 'r' or exists (
      select from pg_policy where (polrelid, polname) = (parked.oid, 'delsert_readers'));
    if not parked.relrowsecurity then
      execute format('alter table %s enable row level security; create policy delsert_all_rows on %1$s using (true)',
                     parked.name);
    end if;
    execute format('create policy delsert_readers on %s as restrictive using ((select %s))', parked.name,
                   format('has_any_column_privilege(%L::text, %L)', target, 'select'));
  end loop;
end $routine$;
