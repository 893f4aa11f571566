
-- The type that a column should grow to for the batch, or NULL to keep it. It never changes a stored value.
create or replace function @runtime@.wider_type(target text, name text, stored text, brought text)
returns text language plpgsql as $routine$
declare
  -- The numbers in a type's brackets: a length, or a precision and a scale.
  old constant int[] := string_to_array(substring(stored from '[(]([-0-9,]+)[)]'), ',');
  new constant int[] := string_to_array(substring(brought from '[(]([-0-9,]+)[)]'), ',');
  scale int;
  shared regtype;
  wider text;
begin
  if not (select pg_has_role(relowner, 'usage') from pg_class where oid = target::regclass) then
    return null;
  end if;

  -- Text grows to a greater length. It loses its limit only for a value that needs that.
  if array[stored, brought]::regtype[] <@ array['text', 'varchar']::regtype[] then
    if new > old then
      wider := brought;
    elsif old is not null and new is null then
      if @runtime@.would_change('pg_temp.delsert_batch', name, brought, stored) then
        wider := brought;
      end if;
    end if;
    return wider;
  end if;

  -- One type in two sizes. A decimal gets enough digits on both sides of its point.
  if stored::regtype = brought::regtype and old is not null then
    if new is null then
      wider := brought;
    elsif stored ~ '^numeric' then
      scale := greatest(old[2], new[2]);
      wider := regexp_replace(stored, '[(].*[)]',
                              format('(%s,%s)', greatest(old[1] - old[2], new[1] - new[2]) + scale, scale));
    elsif new > old then
      wider := brought;
    end if;
    return nullif(wider, stored);
  end if;

  -- Two types: the server knows which of them holds the other.
  -- https://www.postgresql.org/docs/current/typeconv-union-case.html
  begin
    execute format('select pg_typeof(coalesce(null::%s, null::%s))', stored, brought) into shared;
  exception
    when datatype_mismatch or cannot_coerce then  -- unrelated types: text holds anything, so only it stays
      shared := case when stored::regtype in ('text'::regtype, 'varchar') then stored else brought end;
    when not_null_violation then  -- a domain
      shared := stored;
  end;

  -- Today's numbers may fit a small decimal or a real by chance.
  if stored::regtype::text ~ '^(smallint|integer|bigint|numeric)$' and shared::text ~ '^(numeric|real)$' then
    shared := case shared::text when 'real' then 'double precision' else 'numeric' end;
    brought := shared;
  end if;

  if shared <> stored::regtype then
    foreach wider in array array[brought, format_type(shared, -1)] loop
      if not @runtime@.would_change(target, name, stored, wider) then
        return wider;
      end if;
    end loop;
  end if;
  return null;
end $routine$;
