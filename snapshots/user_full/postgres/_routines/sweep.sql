-- delsert snapshot 1
-- node: "routine.delsert.sweep"

-- Drops the parked relations that nothing reads any more.
create or replace procedure pg_temp.delsert_sweep(own oid[] = '{}') language plpgsql as $routine$
declare
  parked record; tried oid[] := '{}';
begin
  loop
    select c.oid, case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind into parked
    from pg_class c
    where relname like 'delsert\_old\_%' and relname = 'delsert_old_' || c.oid and relkind in ('r', 'v', 'm')
      and c.oid <> all (tried) and pg_has_role(relowner, 'usage')
      and not exists (select from pg_depend d join pg_rewrite w on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
                      where (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid) and w.ev_class <> c.oid)
    limit 1;
    exit when not found;
    tried := tried || parked.oid;
    continue when not pg_try_advisory_xact_lock(hashtextextended('delsert ' || parked.oid, 0));
    begin
      execute format('drop %s %s', parked.kind, parked.oid::regclass);
    exception when dependent_objects_still_exist or syntax_error_or_access_rule_violation then
      if parked.oid = any (own) then raise; end if;
    end;
  end loop;
end $routine$;
