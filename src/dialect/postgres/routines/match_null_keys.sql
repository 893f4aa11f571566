
-- Deletes the stored rows whose key holds a NULL and is in the batch, and returns their number.
-- Such rows may be unrelated history. So unless `rule` is 'match', a key is never left with fewer rows than it had.
-- Under 'guarded', a row whose whole key is NULL is also replaced only by its own copy.
create or replace function @runtime@.match_null_keys(
  target text, columns text[], parts text[], predicate text, rule text, deletes boolean = true)
returns bigint language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  advice constant text :=
    'Set meta: {delsert: {null_keys: match}} to replace them, or null_keys: distinct to keep them, as dbt does.';
  has_keyless boolean;
  is_lost boolean;
  relations oid[];
  places tid[];
  deleted bigint;
begin
  execute format('select bool_or(num_nonnulls(%s) = 0) from pg_temp.delsert_batch where num_nulls(%1$s) > 0', key)
    into has_keyless;

  if has_keyless and rule = 'guarded' then
    -- As text, since some types have no equality and others take different values for equal.
    execute format($sql$
      select exists (
        select row(%2$s)::text collate "C" from %1$s as dbt_internal_dest where (%3$s) is null and %4$s
        except all
        select row(%2$s)::text from pg_temp.delsert_batch where (%3$s) is null)
    $sql$, target, (select string_agg(format('%I::%s', attname, format_type(atttypid, atttypmod)), ', ')
                    from pg_attribute where attrelid = target::regclass and quote_ident(attname) = any (columns)),
           key, predicate) into is_lost;
    if is_lost then
      raise exception '%: stored rows whose key is NULL would be replaced by other rows', target using hint = advice;
    end if;
  end if;

  -- PARTITION BY takes NULLs as equal and, unlike a join on IS NOT DISTINCT FROM, cannot go quadratic.
  execute format($sql$
    with keyed (relation, place, %2$s) as (
      select tableoid, ctid, %3$s from %1$s as dbt_internal_dest where (%4$s) and %5$s
      union all
      select null, null, %3$s from pg_temp.delsert_batch where num_nulls(%3$s) > 0
    ), counted as (
      select relation, place, count(place) over same as stored, count(*) over same - count(place) over same as brought
      from keyed window same as (partition by %2$s)
    )
    select bool_or(brought < stored), array_agg(relation), array_agg(place)
    from counted where brought > 0 and place is not null
  $sql$, target, (select string_agg('key_' || n, ', ') from generate_subscripts(parts, 1) n),
         array_to_string(@runtime@.exact_parts(parts), ', '),
         array_to_string(parts, ' is null or ') || ' is null', predicate) into is_lost, relations, places;
  if is_lost and rule <> 'match' then
    raise exception '%: a key holding NULL has more stored rows than the batch brings for it', target
      using hint = advice;
  end if;
  if places is null or not deletes then
    return 0;
  end if;

  execute format('delete from %s where (tableoid, ctid) in (select * from unnest($1, $2))', target)
    using relations, places;
  get diagnostics deleted = row_count;
  return deleted;
end $routine$;
