
-- Runs a script's `deletion` and then its `insertion`, in which %1$s stands for the columns, and drops the batch.
-- The deletion finds the stored rows by `unique_key`. Those whose key holds a NULL are found here, and so are integer
-- keys that fill a range.
-- `predicate` is the model's incremental_predicates, which the deletion has too.
create or replace procedure @runtime@.replace_rows(
  target text, columns text[], deletion text, insertion text,
  unique_key text[] = '{}', null_keys text = 'distinct', predicate text = 'true', may_index boolean = true)
language plpgsql as $routine$
declare
  key record;
  has_null boolean := false;
  cascades jsonb;
  deleted bigint;
  inserted bigint;
begin
  if unique_key <> '{}' then
    -- A range on top of a predicate could make the planner expect a single row.
    key := @runtime@.prepare_key(target, unique_key, may_index, by_range => predicate = 'true');
    has_null := key.has_null;

    if key.whole_range is null then
      deletion := deletion || key.narrowing;
    else
      deletion := format('delete from %s where %s', target, key.whole_range);
    end if;
  end if;
  cascades := @runtime@.before_delete(target);

  execute deletion;
  get diagnostics deleted = row_count;
  if null_keys <> 'distinct' and has_null then
    deleted := deleted + @runtime@.match_null_keys(target, columns, unique_key, predicate, null_keys);
  end if;
  if cascades is not null and deleted > 0 then
    call @runtime@.after_delete(target, cascades, deleted);
  end if;

  execute format(insertion, array_to_string(columns, ', '));
  get diagnostics inserted = row_count;
  raise notice '%: deleted %, inserted %', target, deleted, inserted;
  call @runtime@.count_rows(inserted, deleted);
  drop table pg_temp.delsert_batch;
end $routine$;
