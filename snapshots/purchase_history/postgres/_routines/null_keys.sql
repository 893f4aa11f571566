-- delsert snapshot 1
-- node: "routine.delsert.null_keys"

-- Deletes the stored rows whose key holds a NULL and is in the batch, and returns their number.
-- Such rows may be unrelated history, so a guarded run refuses to leave a key with fewer rows than it had.
create or replace function pg_temp.delsert_null_keys(target text, parts text[], predicate text, guarded boolean, deletes boolean = true)
returns bigint language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  has_null constant text := format('num_nulls(%s) > 0', key);
  names constant text := (select string_agg('key_' || n, ', ') from generate_subscripts(parts, 1) n);
  found_any boolean; shrinks boolean; deleted bigint;
begin
  execute format('select exists (select from pg_temp.delsert_batch where %s)', has_null) into found_any;
  if not found_any then return 0; end if;
  -- PARTITION BY takes NULLs as equal and, unlike a join on IS NOT DISTINCT FROM, cannot go quadratic.
  execute format($sql$
    with keyed (rel, tid, %2$s) as (
      select tableoid, ctid, %3$s from %1$s as dbt_internal_dest where (%4$s) and %5$s
      union all select null, null, %3$s from pg_temp.delsert_batch where %6$s
    ), counted as (
      select rel, tid, count(tid) over same as stored, count(*) over same - count(tid) over same as brought
      from keyed window same as (partition by %2$s)
    ), gone as (
      delete from %1$s as t where %7$L and (t.tableoid, t.ctid) in (select rel, tid from counted where brought > 0) returning 1
    )
    select exists (select from counted where brought between 1 and stored - 1), (select count(*) from gone)
  $sql$, target, names, key, array_to_string(parts, ' is null or ') || ' is null', predicate, has_null, deletes) into shrinks, deleted;
  if guarded and shrinks then
    raise exception '%: a key holding NULL has more stored rows than the batch brings for it', target
      using hint = 'Set meta: {delsert: {null_keys: match}} to replace them, or null_keys: distinct to keep them, as dbt does.';
  end if;
  return deleted;
end $routine$;
