
-- Checks that the batch has the key. Then indexes the key once that pays, and analyzes the batch where that helps.
create or replace procedure pg_temp.delsert_prepare_key(target text, parts text[], may_index boolean)
language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  own_name constant text := 'delsert_key_' || left(md5(target || key), 16);
  stored_size constant bigint := pg_relation_size(target::regclass);
  batch_size constant bigint := pg_relation_size('pg_temp.delsert_batch');
  distinct_keys bigint; is_text boolean; too_long boolean := false; own record;
begin
  begin
    execute format('select count(distinct (%s)), bool_or(%s) from (select * from pg_temp.delsert_batch limit 1000) batch', key,
                   (select string_agg(format('(select typlen < 0 from pg_type where oid = pg_typeof(%s))', part), ' or ') from unnest(parts) part))
      into distinct_keys, is_text;
  exception when undefined_column or undefined_table then
    raise exception '%: the model does not select its unique_key: %', target, sqlerrm;
  end;
  may_index := may_index and stored_size > 4 * 1024 * 1024 and batch_size between 1 and stored_size / 10;
  if is_text and (may_index or (select relhasindex from pg_class where oid = target::regclass)) then
    -- A btree refuses an entry above about 2,700 bytes, and our index must never fail a run.
    execute format('select exists (select from pg_temp.delsert_batch where %s > 2000)',
                   (select string_agg(format('coalesce(octet_length(%s::text), 0)', part), ' + ') from unnest(parts) part)) into too_long;
  end if;
  for own in select indexrelid::regclass as name from pg_index join pg_class c on c.oid = indexrelid
             where indrelid = target::regclass and relname like 'delsert\_key\_%' and pg_has_role(relowner, 'usage')
               and (too_long or not starts_with(relname, own_name))
  loop
    execute format('drop index %s', own.name);
  end loop;

  if may_index and not too_long and not exists (
    select from pg_index i join pg_class c on c.oid = indexrelid
    where indrelid = target::regclass and (starts_with(relname, own_name)
      or indisvalid and indpred is null and (indisunique or indnkeyatts >= cardinality(parts))
         and relam in (select oid from pg_am where amname in ('btree', 'hash'))
         and parts @> array(select '"' || replace(coalesce(attname, ''), '"', '""') || '"'
                            from unnest(indkey[0:least(indnkeyatts, cardinality(parts)) - 1]) number
                            left join pg_attribute on (attrelid, attnum) = (indrelid, number))))
  then
    begin
      execute format('create index %I on %s (%s)', own_name || '_' || target::regclass::oid, target, key);
      if (select reltuples < 0 from pg_class where oid = target::regclass) then execute 'analyze ' || target; end if;
    exception when others then  -- not our table, or not a key that a btree takes: the delete scans, as it would have
    end;
  end if;

  -- With few keys or very many, statistics give the better plan. In between they turn index probes into a scan.
  if distinct_keys between 1 and 199 and stored_size > 1024 * 1024 or batch_size > greatest(stored_size / 4, 1024 * 1024) then
    execute 'analyze pg_temp.delsert_batch' || case when key !~ '\(' then '(' || key || ')' else '' end;
  end if;
end $routine$;
