
-- Whether a stored materialized view has other indexes than the config's. As in dbt, their names need not match.
create or replace function @runtime@.indexes_differ(target text, config jsonb[]) returns boolean
language plpgsql as $routine$
declare
  stored constant oid := (select oid from pg_class where oid = to_regclass(target) and relkind = 'm');
begin
  -- A view that waits on the old form of a rebuilt parent has to be built. dbt would have dropped it.
  if stored is null or exists (
    select from pg_rewrite r
    join pg_depend on (classid, objid, refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
    join pg_class parent on parent.oid = refobjid
    where ev_class = stored and starts_with(parent.relname, 'delsert_old_'))
  then
    return false;
  end if;

  return exists (
    with present as (
      select relname::text as name, indisunique as is_unique, amname::text as method,
        array(select attname::text from pg_attribute where attrelid = stored and attnum = any (indkey)) as columns
      from pg_index join pg_class c on c.oid = indexrelid join pg_am a on a.oid = relam
      where indrelid = stored),
    wanted as (
      select i.* from unnest(config) as entry,
        jsonb_to_record(entry) as i (name text, is_unique boolean, method text, columns text[])),
    matched as (
      select array[p.name, w.name] as names from present p join wanted w on p.name = w.name
        or (p.is_unique, p.method) = (w.is_unique, w.method) and p.columns @> w.columns and p.columns <@ w.columns)
    select name from present union select name from wanted
    except select unnest(names) from matched);
end $routine$;
