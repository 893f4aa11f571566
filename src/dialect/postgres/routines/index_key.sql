
-- Keeps delsert's index in step with the key, and returns the condition that lets a statement use it.
-- Nobody asked for this index, so it must never refuse a row. A btree refuses an entry above about 2,700 bytes, so
-- long values stay out of it. An expression may fail on a value, so a key that has one is not indexed.
-- https://www.postgresql.org/docs/current/indexes-partial.html
create or replace function @runtime@.index_key(target text, parts text[], may_index boolean) returns text
language plpgsql as $routine$
declare
  key constant text := array_to_string(parts, ', ');
  own_name constant text := 'delsert_key_' || left(md5(target || key), 16);
  patience constant text := current_setting('lock_timeout');
  numbers int2[];
  unbounded text[];
  longest int;
  own oid;
  new_name text;
  only_short text;
  stale regclass;
  has_long boolean;
begin
  -- The key's columns, and those of them whose values may be of any length.
  select array_agg(attnum), array_agg(part order by n) filter (where attlen < 0) into numbers, unbounded
  from unnest(parts) with ordinality as listed (part, n)
  join pg_attribute on attrelid = target::regclass and part = '"' || replace(attname, '"', '""') || '"';
  longest := 2000 / cardinality(unbounded);

  select indexrelid into own from pg_index join pg_class c on c.oid = indexrelid
  where indrelid = target::regclass and starts_with(relname, own_name)
    and indexprs is null and (indpred is null) = (unbounded is null);

  -- Make the index, unless the table has one that fits: ours or anyone's.
  if own is null and may_index and cardinality(numbers) = cardinality(parts) and not exists (
    select from pg_index join pg_class c on c.oid = indexrelid
    where indrelid = target::regclass and relname not like 'delsert\_key\_%' and indisvalid and indpred is null
      and relam in (select oid from pg_am where amname in ('btree', 'hash'))
      and (indisunique or indnkeyatts >= cardinality(parts))
      and numbers @> (indkey::int2[])[0:least(indnkeyatts, cardinality(parts)) - 1])
  then
    new_name := own_name || '_' || target::regclass::oid || case when unbounded is null then '' else '_short' end;
    select 'where ' || string_agg(format('(%s is null or octet_length(%1$s::varchar) <= %s)', part, longest), ' and ')
    into only_short from unnest(unbounded) part;
    begin
      execute format('create index %I on %s (%s) %s', new_name, target, key, only_short);
      select indexrelid into own from pg_index join pg_class c on c.oid = indexrelid
      where indrelid = target::regclass and relname = new_name;
      if (select reltuples < 0 from pg_class where oid = target::regclass) then
        execute 'analyze ' || target;
      end if;
    exception when others then  -- not our table, or not a key that a btree takes: the delete scans, as it would have
    end;
  end if;

  -- Drop the index of an earlier key.
  for stale in select indexrelid from pg_index join pg_class c on c.oid = indexrelid
               where indrelid = target::regclass and relname like 'delsert\_key\_%' and indexrelid is distinct from own
                 and pg_has_role(relowner, 'usage')
  loop
    begin
      -- Readers would queue behind a drop that waits, so it is left to the next run if the table is in use.
      set local lock_timeout = '200ms';
      execute format('drop index %s', stale);
      perform set_config('lock_timeout', patience, true);
    exception when lock_not_available then  -- in use
    end;
  end loop;

  if own is null or unbounded is null then
    return '';
  end if;

  -- Equal values may differ in length, as 1.5 and 1.50 do, so the batch has to stay well below the limit.
  execute format('select exists (select from pg_temp.delsert_batch where %s)',
                 (select string_agg(format('octet_length(%s::varchar) > %s', part, longest / 2), ' or ')
                  from unnest(unbounded) part)) into has_long;
  if has_long then
    return '';
  end if;
  return (select string_agg(format(' and octet_length(dbt_internal_dest.%s::varchar) <= %s', part, longest), '')
          from unnest(unbounded) part);
end $routine$;
