
-- A fetched value, made safe to stand between the given quotes. Outside quotes it is SQL, but cannot end the statement.
-- chr(36) is the dollar sign, and chr(92) the backslash.
-- https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-SYNTAX-CONSTANTS
create or replace function @runtime@.escape_fetched(value text, quote text, backslashes boolean)
returns text language plpgsql as $routine$
begin
  if value is null then
    raise exception 'a query that this script depends on gave no value'
      using hint = 'A template reads the first row of a run_query that found none.';
  elsif quote = '' and strpos(value, ';') > 0 or quote = chr(36) and strpos(value, quote) > 0 then
    raise exception 'the fetched value % cannot be put into SQL safely', quote_literal(value);
  end if;

  if backslashes or quote = '''' and current_setting('standard_conforming_strings') = 'off' then
    value := replace(value, chr(92), repeat(chr(92), 2));
  end if;
  return replace(value, quote, quote || quote);
end $routine$;
