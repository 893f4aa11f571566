
-- Keeps delsert's index in step with the key, and returns the condition that lets a statement use it.
-- Nobody asked for this index, so it must never refuse a row. A btree refuses an entry above about 2,700 bytes, so
-- long values stay out of it. An expression may fail on a value, so a key that has one is not indexed.
-- https://www.postgresql.org/docs/current/indexes-partial.html
create or replace function @runtime@.index_key(target text, parts text[], may_index boolean) returns text
language plpgsql as $routine$
declare
  relation constant oid := target::regclass;
  btree constant oid := 403;  -- as in pg_am, in every version
  hash constant oid := 405;
  part text;
  col record;
  numbers int2[];
  unbounded text[];  -- the parts whose values may be of any length
  longest int;
  is_plain boolean := true;  -- every part is a column
  existing record;
  has_own boolean := false;  -- our index fits the key
  has_other boolean := false;  -- someone else's does
  is_partial boolean := false;  -- our index leaves long values out
  stale regclass[] := '{}';
  earlier regclass;
  has_long boolean;
  narrowing text := '';
begin
  foreach part in array parts loop
    select attnum, attlen into col from pg_attribute
    where attrelid = relation and part = concat('"', replace(attname, '"', '""'), '"');
    is_plain := is_plain and found;
    numbers := array_append(numbers, col.attnum);
    if col.attlen < 0 then
      unbounded := array_append(unbounded, part);
    end if;
  end loop;
  longest := 2000 / cardinality(unbounded);

  -- Another's index fits if it starts with the key's columns, or is unique on some of them. Ours is stale unless it has
  -- exactly the key's columns, and leaves long values out where there can be any.
  for existing in
    select indexrelid, indisvalid, indisunique, indpred is null as is_whole, indnkeyatts::int as width,
           indkey::int2[] as columns, (select relname from pg_class where oid = indexrelid),
           (select relam from pg_class where oid = indexrelid)
    from pg_index where indrelid = relation
  loop
    if not starts_with(existing.relname, 'delsert_key_') then
      has_other := has_other or existing.indisvalid and existing.is_whole and existing.relam in (btree, hash)
        and (existing.indisunique or existing.width >= cardinality(parts))
        and numbers @> existing.columns[0:least(existing.width, cardinality(parts)) - 1];
    elsif not has_own and existing.indisvalid and numbers @> existing.columns and existing.columns @> numbers
          and existing.is_whole = (unbounded is null) then
      has_own := true;
      is_partial := not existing.is_whole;
    else
      stale := stale || existing.indexrelid::regclass;
    end if;
  end loop;

  if may_index and is_plain and not has_own and not has_other then
    is_partial := @runtime@.make_key_index(target, parts, numbers, unbounded, longest);
  end if;
  foreach earlier in array stale loop
    call @runtime@.drop_key_index(earlier);
  end loop;
  if not is_partial then
    return '';
  end if;

  -- Equal values may differ in length, as 1.5 and 1.50 do, so the batch has to stay well below the limit.
  foreach part in array unbounded loop
    execute format('select exists (select from pg_temp.delsert_batch where octet_length(%s::varchar) > %s)',
                   part, longest / 2) into has_long;
    if has_long then
      return '';
    end if;
    narrowing := narrowing || format(' and octet_length(dbt_internal_dest.%s::varchar) <= %s', part, longest);
  end loop;
  return narrowing;
end $routine$;
