
-- Whether the table `old` has nothing to hand over to `fresh`. It must be false for whatever traits() could list, but
-- for what `fresh` has from the start.
create or replace function @runtime@.is_bare(old oid, fresh oid) returns boolean
language plpgsql set plan_cache_mode = force_generic_plan as $routine$
declare
  a pg_class;
  b pg_class;
begin
  select * into a from pg_class where oid = old;
  select * into b from pg_class where oid = fresh;
  if (a.relkind, a.relowner, a.relacl, a.relpersistence, a.reltablespace, a.relam) is distinct from
     (b.relkind, b.relowner, b.relacl, b.relpersistence, b.reltablespace, b.relam)
     or a.relrowsecurity or a.relforcerowsecurity or a.relreplident <> 'd' or not @runtime@.stands_alone(old) then
    return false;
  end if;

  -- The column attcompression is new in PostgreSQL 14.
  return not exists (
    select from pg_class where oid in (old, a.reltoastrelid) and reloptions is not null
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
