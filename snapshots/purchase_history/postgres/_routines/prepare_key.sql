-- delsert snapshot 1
-- node: "routine.delsert.prepare_key"
-- generator: 2

-- Checks that the batch has the key, indexes the key once that pays, and analyzes the batch where that helps.
-- Returns what to add to the condition that finds the stored rows. For most keys that is nothing.
create or replace function @runtime@.prepare_key(target text, parts text[], may_index boolean) returns text
language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  stored_size constant bigint := pg_relation_size(target::regclass);
  batch_size constant bigint := pg_relation_size('pg_temp.delsert_batch');
  distinct_keys bigint;
  exact text[];
  narrowing text := '';
begin
  begin
    execute format('select count(distinct (%s)) from (select * from pg_temp.delsert_batch limit 1000) batch', key)
      into distinct_keys;
  exception when undefined_column or undefined_table then
    raise exception '%: the model does not select its unique_key: %', target, sqlerrm;
  end;

  may_index := may_index and stored_size > 4 * 1024 * 1024 and batch_size between 1 and stored_size / 10;
  if may_index or (select relhasindex from pg_class where oid = target::regclass) then
    narrowing := @runtime@.index_key(target, parts, may_index);
  end if;

  exact := @runtime@.exact_parts(parts);
  if exact <> parts then
    narrowing := narrowing || format(' and (%s) in (select %s from pg_temp.delsert_batch)',
      (select string_agg(regexp_replace(part, '^"', 'dbt_internal_dest."'), ', ') from unnest(exact) part),
      array_to_string(exact, ', '));
  end if;

  -- With few keys or very many, statistics give the better plan. In between they turn index probes into a scan.
  if distinct_keys between 1 and 199 and stored_size > 1024 * 1024
     or batch_size > greatest(stored_size / 4, 1024 * 1024) then
    execute 'analyze pg_temp.delsert_batch' || case when key !~ '\(' then '(' || key || ')' else '' end;
  end if;
  return narrowing;
end $routine$;
