
-- Drops the parked relations that nothing reads any more.
create or replace procedure @runtime@.drop_parked(own oid[] = '{}') language plpgsql as $routine$
declare
  patience constant text := current_setting('lock_timeout');
  parked record;
  tried oid[] := '{}';
begin
  -- There are seldom any. This range finds them by the catalog's index, and is quicker to plan than the query below.
  perform from pg_class where relname > 'delsert_old_' and relname < 'delsert_old_a';
  if not found then
    return;
  end if;

  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind
    into parked from pg_class c
    where relname ~ '^delsert_old_' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on w.oid = d.objid and w.ev_class <> c.oid
                      where (d.refclassid, d.refobjid, d.classid)
                        = ('pg_class'::regclass, c.oid, 'pg_rewrite'::regclass))
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));

    if parked.oid = any (own) then
      call @runtime@.run_locking(format('drop %s %s', parked.kind, parked.oid::regclass));
      continue;
    end if;
    -- Another script's leftover is not worth keeping readers waiting. The next sweep tries again.
    begin
      perform set_config('lock_timeout', '200', true);
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
      perform set_config('lock_timeout', patience, true);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation or lock_not_available then
    end;
  end loop;
end $routine$;
