
-- Checks that the batch has the key, indexes the key once that pays, and analyzes the batch where that helps.
-- `narrowing` must be added to the condition that finds the stored rows. For most keys it is empty. If `by_range`
-- allows it, `whole_range` may be a condition that finds them alone. `has_null` tells whether a key holds a NULL.
create or replace function @runtime@.prepare_key(
  target text, parts text[], may_index boolean, by_range boolean,
  out narrowing text, out whole_range text, out has_null boolean)
-- The catalog's queries would be planned anew for each table, always to the same plan.
language plpgsql set plan_cache_mode = force_generic_plan as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  relation constant oid := target::regclass;
  batch constant oid := to_regclass('pg_temp.delsert_batch');
  stored_size constant bigint := pg_relation_size(relation);
  batch_size constant bigint := pg_relation_size(batch);
  stored record;
  keys bigint;
  sampled bigint;
  low numeric;
  high numeric;
  exact text[];
begin
  narrowing := '';

  -- A range takes a column of integers on both sides.
  if by_range then
    select count(*) = 2 into by_range from pg_attribute
    where attrelid in (relation, batch) and attnum > 0
      and atttypid in ('smallint'::regtype, 'integer'::regtype, 'bigint'::regtype)
      and key = concat('"', replace(attname, '"', '""'), '"');
  end if;

  if by_range then
    execute format('select count(distinct %s), min(%1$s), max(%1$s), count(%1$s) < count(*) from pg_temp.delsert_batch',
                   key) into keys, low, high, has_null;
  else
    -- Whether the first 1,000 rows have 200 keys. Mostly the first 200 rows show that.
    begin
      for attempt in 1..2 loop
        execute format('select count(*), count(distinct (%s))
                        from (select * from pg_temp.delsert_batch limit %s) batch',
                       key, case attempt when 1 then 200 else 1000 end) into sampled, keys;
        exit when keys = 200 or sampled < 200;
      end loop;
    exception when undefined_column or undefined_table then
      raise exception '%: the model does not select its unique_key: %', target, sqlerrm;
    end;
    execute format('select exists (select from pg_temp.delsert_batch where num_nulls(%s) > 0)', key) into has_null;
  end if;

  -- Before version 14, a table that was never analyzed has reltuples 0 too. The planner then goes by its size.
  select relhasindex, relrowsecurity, relpages > 0 and reltuples between 0 and 10000 as seems_small
  into stored from pg_class where oid = relation;
  may_index := may_index and stored_size > 4 * 1024 * 1024 and batch_size between 1 and stored_size / 10;
  if may_index or stored.relhasindex then
    narrowing := @runtime@.index_key(target, parts, may_index);
  end if;

  -- The batch has every integer of its range, so there is nothing to join.
  if keys = high - low + 1 then
    whole_range := format('%s between %s and %s', key, low, high);
    return;
  end if;

  -- Integers that lie close together are found faster by their range than one by one. Each bound is a subquery, so
  -- that the planner guesses at the range: by old statistics it could be empty, and get a quadratic plan. So could a
  -- table that is taken for a small one, or of which a policy seems to leave little.
  if keys >= 200 and high - low < 2 * keys
     and stored_size > 4 * 1024 * 1024 and not stored.seems_small and not stored.relrowsecurity
  then
    narrowing := narrowing || format(' and %s between (select %s) and (select %s)', key, low, high);
  end if;

  exact := @runtime@.exact_parts(parts);
  if exact <> parts then
    narrowing := narrowing || format(' and (%s) in (select %s from pg_temp.delsert_batch)',
      (select string_agg(regexp_replace(part, '^"', 'dbt_internal_dest."'), ', ') from unnest(exact) part),
      array_to_string(exact, ', '));
  end if;

  -- With few keys or very many, statistics give the better plan. In between they turn index probes into a scan.
  if keys between 1 and 199 and stored_size > 1024 * 1024
     or batch_size > greatest(stored_size / 4, 1024 * 1024) then
    execute 'analyze pg_temp.delsert_batch' || case when strpos(key, '(') = 0 then '(' || key || ')' else '' end;
  end if;
end $routine$;
