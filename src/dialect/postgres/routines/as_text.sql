
-- A fetched value as Python would print it, whatever DateStyle is.
create or replace function @runtime@.as_text(value anyelement) returns text language plpgsql as $routine$
declare
  printed text := to_jsonb(value) #>> '{}';
  fraction text;
begin
  -- The fraction of a second has six digits.
  if pg_typeof(value) in ('timestamp'::regtype, 'timestamptz', 'time') then
    fraction := substring(printed from '[.][0-9]+');
    printed := coalesce(replace(printed, fraction, rpad(fraction, 7, '0')), printed);
  end if;

  return case when printed is null then 'None'
              when pg_typeof(value) = 'boolean'::regtype then initcap(printed)
              when pg_typeof(value) in ('timestamp'::regtype, 'timestamptz') then replace(printed, 'T', ' ')
              when pg_typeof(value) in ('real'::regtype, 'float8') and printed ~ '^-?[0-9]+$' then printed || '.0'
              else printed end;
end $routine$;
