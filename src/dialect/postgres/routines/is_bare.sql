
-- Whether the table `old` has nothing to hand over to `fresh`. It must be false if traits() would list anything that
-- `fresh` does not have from the start.
create or replace function @runtime@.is_bare(old oid, fresh oid) returns boolean
language plpgsql set plan_cache_mode = force_generic_plan as $routine$
declare
  o pg_class;  -- of `old`
  f pg_class;  -- of `fresh`
begin
  select * into o from pg_class where oid = old;
  select * into f from pg_class where oid = fresh;
  if (o.relkind, o.relowner, o.relacl, o.relpersistence, o.reltablespace, o.relam) is distinct from
     (f.relkind, f.relowner, f.relacl, f.relpersistence, f.reltablespace, f.relam)
     or o.relrowsecurity or o.relforcerowsecurity or o.relreplident <> 'd' or not @runtime@.stands_alone(old) then
    return false;
  end if;

  -- The column attcompression is new in PostgreSQL 14.
  return not exists (
    select from pg_class where oid in (old, o.reltoastrelid) and reloptions is not null
    union all
    select from pg_description where (objoid, classoid) = (old, 'pg_class'::regclass)
    union all
    select from pg_seclabel where (objoid, classoid) = (old, 'pg_class'::regclass)
    union all
    select from pg_attribute
    where attrelid = old and not attisdropped and (attacl is not null or attnum > 0 and (
      attnotnull or attstattarget >= 0 or attoptions is not null or to_jsonb(pg_attribute) ->> 'attcompression' <> ''
      or attstorage <> (select typstorage from pg_type where oid = atttypid))));
end $routine$;
