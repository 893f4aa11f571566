
-- Updates the stored rows whose keys the batch has, and inserts the others. `updated` and `spared` are the model's
-- merge_update_columns and merge_exclude_columns, and `predicate` is its incremental_predicates.
-- https://www.postgresql.org/docs/current/sql-merge.html
create or replace procedure @runtime@.merge_batch(
  target text, columns text[], unique_key text[], null_keys text, predicate text = 'true', may_index boolean = true,
  updated text[] = '{}', spared text[] = '{}')
language plpgsql as $routine$
declare
  has_null constant text := format('num_nulls(%s) > 0', array_to_string(unique_key, ', '));
  key record;
  nulls_match boolean;
  unknown text;
  assignments text;
  pass record;
  in_pass bigint;
  merged bigint := 0;
begin
  if current_setting('server_version_num')::int < 150000 then
    raise exception '%: a merge needs PostgreSQL 15, and this server is %', target, current_setting('server_version')
      using hint = 'Use delete+insert.';
  end if;

  key := @runtime@.prepare_key(target, unique_key, may_index, by_range => false);

  -- The predicate may name the batch's columns, so the check of NULL keys looks at every stored row.
  nulls_match := null_keys <> 'distinct' and key.has_null;
  if nulls_match and null_keys <> 'match' then
    perform @runtime@.match_null_keys(target, columns, unique_key, 'true', null_keys, deletes => false);
  end if;

  select string_agg(name, ', ') into unknown from unnest(updated || spared) name
  where lower(name) not in (select lower((parse_ident(unnest(columns)))[1]));
  if unknown is not null then
    raise exception '%: the merge config names %, which is not a column to load', target, unknown;
  end if;

  if row_security_active(target) then
    call @runtime@.refuse_hidden(target, 'r');
  end if;

  select string_agg(format('%s = dbt_internal_source.%1$s', name), ', ') into assignments
  from unnest(columns) name, lower((parse_ident(name))[1]) as plain
  where (updated = '{}' or plain = any (lower(updated::text)::text[])) and plain <> all (lower(spared::text)::text[])
    and not exists (select from pg_attribute
                    where attrelid = target::regclass and quote_ident(attname) = name and attidentity = 'a');

  -- Keys that hold a NULL get a pass of their own. As JSON, NULL equals NULL and the join can still be hashed.
  -- The count beside the value tells NULL from JSON's own null.
  for pass in
    select case when nulls_match then 'not ' || has_null else 'true' end as brought,
           string_agg(format('dbt_internal_dest.%s = dbt_internal_source.%1$s', part), ' and ')
             || key.narrowing as matching
    from unnest(unique_key || array(select unnest(@runtime@.exact_parts(unique_key))
                                    except select unnest(unique_key))) part
    union all
    select has_null,
           string_agg(format('jsonb_build_array(%s, num_nulls(%1$s)) = jsonb_build_array(%s, num_nulls(%2$s))',
                             'dbt_internal_dest.' || part, 'dbt_internal_source.' || part), ' and ')
    from unnest(unique_key) part having nulls_match
  loop
    execute format($sql$
      merge into %s as dbt_internal_dest
      using (select * from pg_temp.delsert_batch where %s) as dbt_internal_source on %s and %s
      when matched then %s
      when not matched then insert (%s) overriding system value values (dbt_internal_source.%s)
    $sql$, target, pass.brought, pass.matching, predicate, coalesce('update set ' || assignments, 'do nothing'),
           array_to_string(columns, ', '), array_to_string(columns, ', dbt_internal_source.'));
    get diagnostics in_pass = row_count;
    merged := merged + in_pass;
  end loop;
  call @runtime@.count_rows(merged, 0);
  if merged > 0 then
    raise notice '%: merged %', target, merged;
  end if;
exception when cardinality_violation then
  raise exception '%: the batch has several rows for one stored key: %', target, sqlerrm
    using hint = 'Make the key unique. If NULLs in it are not to match, set meta: {delsert: {null_keys: distinct}}.';
end $routine$;
