-- delsert snapshot 1
-- node: "model.shop.customers"
-- relation: "main.customers"
-- materialization: "view"
-- parents: ["seed.shop.raw_customers"]
-- columns: {"id":"INTEGER","name":"VARCHAR"}
-- digests: ["dd2920b0","045d8319"]
-- generator: 2

-- With its semicolons in front, this is one input to the client.
begin
; set variable delsert_ok = 0
; create schema if not exists "main"
-- Two runs would both make this schema, so it is the lock too.
; create schema "delsert_decoy_4e533b5f0aad"
; set variable delsert_kind = coalesce((select 'table' from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'
  union all select 'view' from duckdb_views() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(view_name) = 'customers'), '')
-- What a new table or view would not have.
; create temp view delsert_extras as select name, name || ' #' || left(md5(detail), 8) as entry from (
  select unnest(regexp_extract_all(sql, '(?:"[^"]*"|[^ (]+) VARCHAR COLLATE [\w.]+')) as name, '' as detail
    from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'
  union all select 'the index ' || index_name, '' from duckdb_indexes() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'
    and not regexp_full_match(index_name, 'delsert_.*|[0-9a-f]{32}') and comment is distinct from 'delsert'
  union all select constraint_text || ' on ' || constraint_column_names::varchar, '' from duckdb_constraints()
    where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'
  union all select unnest(['the default of ' || column_name, 'the comment on ' || column_name]),
    unnest([column_default, comment])
    from duckdb_columns() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'
  union all select 'its comment', comment
    from (from duckdb_tables() union all by name select *, view_name as table_name from duckdb_views())
    where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'
  union all select 'the trigger ' || trigger_name, '' from query(if(version() like 'v1.%',
    'select *, null as trigger_name from duckdb_indexes() limit 0', 'from duckdb_triggers()')) where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'
) where detail is not null
; set variable delsert_theirs = (select list(entry) from delsert_extras
  where entry not in (select unnest(labels) from duckdb_types() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(type_name) = 'delsert_made_4e533b5f0aad')
    and replace(lower(name), 'the index ', '') not in (''))
; set variable delsert_before = (select {names: list(lower(column_name) order by column_index),
  types: list(data_type order by column_index)}
  from duckdb_columns() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers')
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed, 'customers: the columns of main.raw_customers have changed since the compile; '
  || 'probe again and recompile' as message
where (select count(*) <> 3
  or count(case when lower(a.col_name) in ('id', 'name', 'email') then 1 end) <> 3
  from (select column_name as col_name, data_type as col_type, column_index as col_position from duckdb_columns() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'raw_customers') as a)
)), 1)
-- DDL cannot be conditional, so a bare name finds what is in the way, or a decoy.
; set variable delsert_path = current_setting('search_path')
; create table "delsert_decoy_4e533b5f0aad"."customers" as select 0 limit 0
; set search_path = if(getvariable('delsert_kind') = 'table',
  '"main"', '"delsert_decoy_4e533b5f0aad"')
; drop table "customers"
; set search_path = getvariable('delsert_path')
; drop table if exists "delsert_decoy_4e533b5f0aad"."customers"
; set variable delsert_oid = (select view_oid from duckdb_views() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(view_name) = 'customers')
; create or replace view "main"."customers" as
-- Everything but the e-mail address.
select id, name
from "main"."raw_customers"
; set variable delsert_ok = getvariable('delsert_ok') + ((select view_oid from duckdb_views() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(view_name) = 'customers') <> coalesce(getvariable('delsert_oid'), 0))::int
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed, 'rebuilding main.customers would lose ' || string_agg(name, ', ')
  || '; make it in the project, or drop it or the relation' as message
from (
  select name from (select left(unnest(getvariable('delsert_theirs')::varchar[]), -10) as name) where true
    and (name not like 'the comment on %'
      or lower(name[16:]) in (select lower(name) from pragma_table_info('"main"."customers"')))
  except select name from delsert_extras where getvariable('delsert_theirs') is not null order by name
) as offending having count(name) > 0
)), 1)
; set variable delsert_theirs = null
; set variable delsert_rebuilt = []::varchar[]
; set variable delsert_after = (select {names: list(lower(column_name) order by column_index),
  types: list(data_type order by column_index)}
  from duckdb_columns() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers')
-- Only a view's text shows what it reads. A star passes a change on.
; create temp table delsert_readers as with recursive views as (
  select *, regexp_matches(text, '(select|distinct|,) ([^ (]+\.)?\*|columns\(|#\d') as has_star,
    exists (from unnest(old.names) as gone (col) where not list_contains(new.names, col)
      and regexp_matches(text, '[ .(]' || regexp_escape(col) || '[ .,;)\[]')) as reads_lost
  from (select *, schema_name || '.' || view_name as name, regexp_replace(lower(sql), '''[^'']*''|"', '', 'g') as text,
    getvariable('delsert_before') as old, getvariable('delsert_after') as new from duckdb_views())
  where old <> new and old.names is not null and not internal and not temporary),
readers as (
  from views where regexp_matches(text, '(^|[ .(]|from|join)(main)\.customers[ ,;)]')
    or true and regexp_matches(text, '(from|join| ,) \(*customers[ ,;)]') and not regexp_matches(text, '(with|recursive|,) ?customers as (\(|materialized|not )')
  union select v.* from readers as r, views as v where r.has_star and not r.reads_lost
    and regexp_matches(v.text, '(from|join| ,) \(*([^ ]+\.)?' || regexp_escape(lower(r.view_name)) || '[ ,;)]'))
from readers where not list_contains(getvariable('delsert_rebuilt'), lower(name))
; set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from (
select 1 as failed, 'the new columns of main.customers would break or change the view '
  || string_agg(name, ', ')
  || '; build it in the same run, or change or drop it first' as message
from (
  select name from delsert_readers where reads_lost or old.names <> new.names and has_star and (
    regexp_matches(text, ' natural ') or old.names <> new.names[:len(old.names)]
      and regexp_matches(text, '^create view [^ ]+ \(| as [^ (]+\([^\d]|\) as (\(|mat|not )|#\d')
    or regexp_matches(regexp_replace(text, 'as \(select \* from [^ ()]+\)(,| ?\(?select)|\) ?select \* from \S+;',
        '\1', 'g'), '(select|distinct|,) ([^ (]+\.)?\*|columns\(|#\d')
      and (regexp_matches(text, ' (union|intersect|except)( all)? (\(|select)')
        or old.names <> new.names[:len(old.names)] and regexp_matches(text, ' by \d')))
  order by name
) as offending having count(name) > 0
)), 1)
; set variable delsert_select = (select string_agg(format('(select 0 from "{}"."{}"."{}" limit 0)', database_name,
    replace(schema_name, '"', '""'), replace(view_name, '"', '""')), ' union all ')
  from delsert_readers
  where exists (from unnest(old.names) as kept (col)
    where old.types[list_position(old.names, col)] <> new.types[list_position(new.names, col)]))
; set variable delsert_ok = getvariable('delsert_ok')
  + (select 1 + count(*) from query(coalesce(getvariable('delsert_select'), 'select 0 limit 0')))
; drop table delsert_readers
-- The labels of this type list what the project made. With none, it goes into the decoy.
; set variable delsert_made = (select list(distinct name || ' #' || left(md5(detail), 8)) from (select unnest(regexp_extract_all(sql, '(?:"[^"]*"|[^ (]+) VARCHAR COLLATE [\w.]+')) as name, '' as detail
    from duckdb_tables() where lower(database_name) = lower(current_database())
    and lower(schema_name) = 'main' and lower(table_name) = 'customers'))
; drop type if exists "main".delsert_made_4e533b5f0aad
; set variable delsert_path = current_setting('search_path')
; set search_path = if(getvariable('delsert_made') is null, '"delsert_decoy_4e533b5f0aad"', '"main"')
; create type delsert_made_4e533b5f0aad as enum (select unnest(getvariable('delsert_made')::varchar[]))
; set search_path = getvariable('delsert_path')
; drop view delsert_extras
; drop schema "delsert_decoy_4e533b5f0aad" cascade
-- Not every error ends the transaction, so the steps count themselves.
; set variable delsert_ok = if(getvariable('delsert_ok') = 5, -1, error('main.customers' || ': a step failed'))
; commit;
