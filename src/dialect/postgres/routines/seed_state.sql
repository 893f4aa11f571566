
-- A seed's table as it is now, or NULL where that proves nothing. Every row names the transaction that wrote it, so an
-- insert, an update or a delete changes the digest, and so does a change to a column or to how text becomes a value.
-- https://www.postgresql.org/docs/current/ddl-system-columns.html
create or replace function @runtime@.seed_state(target text, out row_count bigint, out digest text)
language plpgsql as $routine$
declare
  -- Text of any other type may be read differently tomorrow, as an enum's label is after a rename.
  steady constant name[] := '{bool, int2, int4, int8, float4, float8, numeric, text, varchar, bpchar, bytea, uuid,
                              json, jsonb, date, time, timestamp, timestamptz, interval}';
  c pg_class;
  columns text;
  writer xid;
  written bigint;
begin
  select * into c from pg_class where oid = target::regclass;
  if c.relkind <> 'r' or c.relhassubclass or not pg_has_role(c.relowner, 'usage')
     or not has_table_privilege(c.oid, 'select') or row_security_active(c.oid) then
    return;
  end if;

  select string_agg(concat_ws(' ', attnum, quote_ident(attname), format_type(atttypid, atttypmod),
                              attcollation::regcollation), ',' order by attnum)
  into columns from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped
  having bool_and((select typname = any (steady) and typnamespace = 'pg_catalog'::regnamespace
                   from pg_type where oid = atttypid));
  if columns is null then
    return;
  end if;

  execute format('select xmin from %s limit 1', target) into writer;
  execute format('select count(*), count(*) filter (where xmin = $1) from %s', target) into row_count, written
  using writer;
  if written = row_count then
    digest := md5(concat_ws(' ', c.oid, c.relfilenode, writer, row_count, columns, version(),
                            current_setting('timezone'), current_setting('timezone_abbreviations'),
                            current_setting('datestyle'), current_setting('intervalstyle')));
  end if;
end $routine$;
