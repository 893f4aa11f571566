
-- What a relation's columns have besides a name and a type. Each trait is named after its column.
-- A part of traits(): `c` is the relation's row in pg_class, and `t` its name with its schema.
-- https://www.postgresql.org/docs/current/catalog-pg-attribute.html
create or replace function @runtime@.column_traits(c pg_class, t text)
returns table (kind text, name text, id text, definition text, creation text, removal text)
language plpgsql as $routine$
#variable_conflict use_column
declare
  a record;  -- a column
  alter_it text;
  s record;  -- its sequence
  last_used bigint;
begin
  -- The column attcompression is new in PostgreSQL 14.
  for a in
    select attname::text, attnum, attnotnull, attidentity, attgenerated, attstorage, typstorage, attoptions,
           attstattarget, to_jsonb(pg_attribute) ->> 'attcompression' as compression,
           format_type(atttypid, atttypmod) as type, pg_get_expr(adbin, adrelid) as expression
    from pg_attribute join pg_type on pg_type.oid = atttypid
    left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
    where attrelid = c.oid and attnum > 0 and not attisdropped
      and (atthasdef or attnotnull or attstorage <> typstorage or attstattarget >= 0 or attoptions is not null
           or to_jsonb(pg_attribute) ->> 'attcompression' <> '')
    order by attnum
  loop
    alter_it := format('alter table %s alter %I ', t, a.attname);
    if a.attgenerated <> '' then
      return query select 'generated column', a.attname, null, null,
        format('alter table %s add %I %s generated always as (%s) %s', t, a.attname, a.type, a.expression,
               case a.attgenerated when 's' then 'stored' else 'virtual' end), null;
    elsif a.expression is not null then
      return query select 'default', a.attname, a.attname || ' ' || md5(a.expression), null,
        alter_it || 'set default ' || a.expression, alter_it || 'drop default';
    end if;
    if a.attnotnull then
      return query select 'not null', a.attname, null, null, alter_it || 'set not null', alter_it || 'drop not null';
    end if;

    if a.attidentity <> '' or a.expression is not null then
      select * into s from pg_sequence join pg_depend on (classid, objid) = ('pg_class'::regclass, seqrelid)
      where (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, c.oid, a.attnum);
      if found and a.attidentity = '' then
        return query select 'sequence', a.attname, null, s.seqrelid::regclass::text,
          format('alter sequence %s owned by %s.%I', s.seqrelid::regclass, t, a.attname), null;
      elsif found then
        -- The new sequence goes on after the old one, and after the new rows.
        select last_value into last_used from pg_sequences
        where format('%I.%I', schemaname, sequencename)
          = (pg_identify_object('pg_class'::regclass, s.seqrelid, 0)).identity;
        return query select 'identity', a.attname, null, null,
          format('%sset not null; %1$sadd generated %s as identity '
                 '(increment %s minvalue %s maxvalue %s start %s cache %s %s cycle); ',
                 alter_it, case a.attidentity when 'a' then 'always' else 'by default' end,
                 s.seqincrement, s.seqmin, s.seqmax, s.seqstart, s.seqcache, case when not s.seqcycle then 'no' end)
          || format('select setval(pg_get_serial_sequence(%L, %L), n) from (select %s(%I), %L) from %1$s) as used (n) '
                    'where n between %6$s and %7$s', t, a.attname,
                    case when s.seqincrement > 0 then 'greatest(max' else 'least(min' end, a.attname,
                    last_used, s.seqmin, s.seqmax),
          alter_it || 'drop identity';
      end if;
    end if;

    continue when a.attstorage = a.typstorage and coalesce(a.attstattarget, -1) < 0 and a.attoptions is null
      and coalesce(a.compression, '') = '';
    return query
      with modes (code, mode) as (values ('p', 'plain'), ('e', 'external'), ('m', 'main'), ('x', 'extended'))
      select 'column ' || setting, a.attname, a.attname || ' ' || value, null,
             alter_it || 'set ' || setting || ' ' || value, alter_it || 'set ' || setting || ' ' || unset
      from (values ('storage', (select mode from modes where code = nullif(a.attstorage, a.typstorage)::text),
                               (select mode from modes where code = a.typstorage::text)),
                   ('compression', case a.compression when 'p' then 'pglz' when 'l' then 'lz4' end, 'default'),
                   ('statistics', nullif(a.attstattarget, -1)::text, '-1')) as settings (setting, value, unset)
      where value is not null
      union all
      select 'column ' || option_name, a.attname, a.attname || ' ' || option_value, null,
             alter_it || format('set (%s = %L)', option_name, option_value),
             alter_it || format('reset (%s)', option_name)
      from pg_options_to_table(a.attoptions);
  end loop;
end $routine$;
