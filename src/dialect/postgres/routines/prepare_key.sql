
-- Checks that the batch has the key, indexes the key once that pays, and analyzes the batch where that helps.
-- `narrowing` must be added to the condition that finds the stored rows, and `bounds` may be. For most keys both are
-- empty. `has_null` tells whether any row of the batch has a NULL in its key.
create or replace function @runtime@.prepare_key(
  target text, parts text[], may_index boolean, out narrowing text, out bounds text, out has_null boolean)
language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  relation constant oid := target::regclass;
  stored_size constant bigint := pg_relation_size(relation);
  batch_size constant bigint := pg_relation_size(to_regclass('pg_temp.delsert_batch'));
  stored record;
  sample record;
  brought bigint;
  keyed bigint;
  low bigint;
  high bigint;
  exact text[];
begin
  narrowing := '';
  bounds := '';

  -- Whether the first 1,000 rows have 200 keys. Mostly the first 200 rows show that.
  begin
    for attempt in 1..2 loop
      execute format('select count(*) as rows, count(distinct (%s)) as keys, min(pg_typeof((%1$s))::oid) as key_type
                      from (select * from pg_temp.delsert_batch limit %2$s) batch',
                     key, case attempt when 1 then 200 else 1000 end) into sample;
      exit when sample.keys = 200 or sample.rows < 200;
    end loop;
  exception when undefined_column or undefined_table then
    raise exception '%: the model does not select its unique_key: %', target, sqlerrm;
  end;

  select relhasindex, reltuples into stored from pg_class where oid = relation;
  may_index := may_index and stored_size > 4 * 1024 * 1024 and batch_size between 1 and stored_size / 10;
  if may_index or stored.relhasindex then
    narrowing := @runtime@.index_key(target, parts, may_index);
  end if;

  exact := @runtime@.exact_parts(parts);
  if exact <> parts then
    narrowing := narrowing || format(' and (%s) in (select %s from pg_temp.delsert_batch)',
      (select string_agg(regexp_replace(part, '^"', 'dbt_internal_dest."'), ', ') from unnest(exact) part),
      array_to_string(exact, ', '));
  end if;

  -- Integers that lie close together are found faster by their range than one by one. Each bound is a subquery, so
  -- that the planner guesses at the range: by old statistics it could be empty, and get a quadratic plan. So could a
  -- table that is taken for a small one.
  if sample.key_type in ('int4'::regtype, 'int8'::regtype) and sample.keys >= 200
     and stored_size > 4 * 1024 * 1024 and stored.reltuples not between 0 and 10000
  then
    execute format('select count(*), count(%s), min(%1$s), max(%1$s) from pg_temp.delsert_batch', key)
      into brought, keyed, low, high;
    has_null := keyed < brought;
    if high::float8 - low::float8 < 2 * brought * sample.keys / sample.rows then
      bounds := format(' and (%s) between (select %s) and (select %s)', key, low, high);
    end if;
  else
    execute format('select exists (select from pg_temp.delsert_batch where num_nulls(%s) > 0)', key) into has_null;
  end if;

  -- With few keys or very many, statistics give the better plan. In between they turn index probes into a scan.
  if sample.keys between 1 and 199 and stored_size > 1024 * 1024
     or batch_size > greatest(stored_size / 4, 1024 * 1024) then
    execute 'analyze pg_temp.delsert_batch' || case when strpos(key, '(') = 0 then '(' || key || ')' else '' end;
  end if;
end $routine$;
