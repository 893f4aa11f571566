
-- A text that two relations share if their columns have the same names, types and collations, in the same order.
create or replace function @runtime@.column_shape(relation oid) returns text language plpgsql as $routine$
begin
  return (select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ','
                            order by attnum)
          from pg_attribute where attrelid = relation and attnum > 0 and not attisdropped);
end $routine$;
