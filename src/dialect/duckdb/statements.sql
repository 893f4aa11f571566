Each section is one or more statements. {{name}} is filled in by the Rust files of this folder.

--- begin
-- With its semicolons in front, this is one input to the client.
begin

--- count_from_zero
set variable delsert_ok = 0

--- count_on
set variable delsert_ok = if(getvariable('delsert_ok') = -1, 0, error({{shown}} || ': an earlier part failed'))

--- make_schema
create schema if not exists {{schema}}

--- make_decoy
-- Two runs would both make this schema, so it is the lock too.
create schema {{decoy}}

--- drop_decoy
drop schema {{decoy}} cascade

--- commit
-- Not every error ends the transaction, so the steps count themselves.
set variable delsert_ok = if(getvariable('delsert_ok') = {{count}}, -1, error({{shown}} || ': a step failed'))

--- count_if
set variable delsert_ok = getvariable('delsert_ok') + ({{condition}})::int

--- check
set variable delsert_ok = getvariable('delsert_ok') + coalesce((select error(message) from ({{query}}){{where}}), 1)

--- execute
prepare delsert_step as select error('a step failed');
prepare delsert_step as {{query}};
execute delsert_step

--- report
select if(failed = 1, error(message), 'warning: ' || message) as warning from ({{query}}) where true

--- inspect
set variable delsert_kind = coalesce({{kind}}, '')

--- choose
set variable delsert_query = {{query}}

--- stage
create temp table delsert_{{name}} as
{{query}}

--- create_anew
create or replace {{kind}} {{target}} as
{{query}}

--- create_if_missing
create table if not exists {{target}} as
{{query}}

--- make_empty
create table if not exists {{target}} as select * from (
{{query}}
) limit 0

--- declare_anew
create or replace table {{target}} ({{elements}})

--- declare_if_missing
create table if not exists {{target}} ({{elements}})

--- drop_other_kind
-- DDL cannot be conditional, so a bare name finds what is in the way, or a decoy.
set variable delsert_path = current_setting('search_path');
create {{other}} {{decoy}}.{{identifier}} as select 0 limit 0;
set search_path = if(getvariable('delsert_kind') = '{{other}}',
  {{schema_path}}, {{decoy_path}});
drop {{other}} {{identifier}};
set search_path = getvariable('delsert_path');
drop {{other}} if exists {{decoy}}.{{identifier}}

--- oid
(select {{kind}}_oid from duckdb_{{kind}}s() where {{is_relation}})

--- collations
select unnest(regexp_extract_all(sql, '(?:"[^"]*"|[^ (]+) VARCHAR COLLATE [\w.]+')) as name, '' as detail
    from duckdb_tables() where {{is_target}}

--- entry
name || ' #' || left(md5(detail), 8)

--- note_extras
-- What a new table or view would not have.
create temp view delsert_extras as select name, {{entry}} as entry from (
  {{collations}}
  union all select 'the index ' || index_name, '' from duckdb_indexes() where {{is_target}}
    and not regexp_full_match(index_name, 'delsert_.*|[0-9a-f]{32}') and comment is distinct from 'delsert'
  union all select constraint_text || ' on ' || constraint_column_names::varchar, '' from duckdb_constraints()
    where {{is_target}}
  union all select unnest(['the default of ' || column_name, 'the comment on ' || column_name]),
    unnest([column_default, comment])
    from duckdb_columns() where {{is_target}}
  union all select 'its comment', comment
    from (from duckdb_tables() union all by name select *, view_name as table_name from duckdb_views())
    where {{is_target}}
  union all select 'the trigger ' || trigger_name, '' from query(if(version() like 'v1.%',
    'select *, null as trigger_name from duckdb_indexes() limit 0', 'from duckdb_triggers()')) where {{is_target}}
) where detail is not null;
set variable delsert_theirs = (select list(entry) from delsert_extras
  where entry not in (select unnest(labels) from duckdb_types() where {{is_record}})
    and replace(lower(name), 'the index ', '') not in ({{remade}}))

--- lost_extras
  select name from (select left(unnest(getvariable('delsert_theirs')::varchar[]), -10) as name) where {{when}}
    and (name not like 'the comment on %'
      or lower(name[16:]) in (select lower(name) from pragma_table_info({{target_text}})))
  except select name from delsert_extras where getvariable('delsert_theirs') is not null order by name

--- record
-- The labels of this type list what the project made. With none, it goes into the decoy.
set variable delsert_made = (select list(distinct {{entry}}) from {{made}});
drop type if exists {{schema}}.{{record}};
set variable delsert_path = current_setting('search_path');
set search_path = if(getvariable('delsert_made') is null, {{decoy_path}}, {{schema_path}});
create type {{record}} as enum (select unnest(getvariable('delsert_made')::varchar[]));
set search_path = getvariable('delsert_path')

--- note_shape
set variable delsert_{{moment}} = (select {names: list(lower(column_name) order by column_index),
  types: list(data_type order by column_index)}
  from duckdb_columns() where {{is_target}})

--- readers
-- Only a view's text shows what it reads. A star passes a change on.
create temp table delsert_readers as with recursive views as (
  select *, regexp_matches(text, {{star}}) as has_star,
    exists (from unnest(old.names) as gone (col) where not list_contains(new.names, col)
      and regexp_matches(text, '[ .(]' || regexp_escape(col) || '[ .,;)\[]')) as reads_lost
  from (select *, schema_name || '.' || view_name as name, regexp_replace(lower(sql), '''[^'']*''|"', '', 'g') as text,
    getvariable('delsert_before') as old, getvariable('delsert_after') as new from duckdb_views())
  where old <> new and old.names is not null and not internal and not temporary),
readers as (
  from views where regexp_matches(text, {{qualified}})
    or {{in_reach}} and regexp_matches(text, {{bare}}) and not regexp_matches(text, {{shadowed}})
  union select v.* from readers as r, views as v where r.has_star and not r.reads_lost
    and regexp_matches(v.text, '(from|join| ,) \(*([^ ]+\.)?' || regexp_escape(lower(r.view_name)) || '[ ,;)]'))
from readers where not list_contains(getvariable('delsert_rebuilt'), lower(name))

--- harmed_readers
  select name from delsert_readers where reads_lost or old.names <> new.names and has_star and (
    regexp_matches(text, ' natural ') or old.names <> new.names[:len(old.names)]
      and regexp_matches(text, '^create view [^ ]+ \(| as [^ (]+\([^\d]|\) as (\(|mat|not )|#\d')
    or regexp_matches(regexp_replace(text, 'as \(select \* from [^ ()]+\)(,| ?\(?select)|\) ?select \* from \S+;',
        '\1', 'g'), {{star}})
      and (regexp_matches(text, ' (union|intersect|except)( all)? (\(|select)')
        or old.names <> new.names[:len(old.names)] and regexp_matches(text, ' by \d')))
  order by name

--- bind_readers
set variable delsert_select = (select string_agg(format('(select 0 from "{}"."{}"."{}" limit 0)', database_name,
    replace(schema_name, '"', '""'), replace(view_name, '"', '""')), ' union all ')
  from delsert_readers
  where exists (from unnest(old.names) as kept (col)
    where old.types[list_position(old.names, col)] <> new.types[list_position(new.names, col)]));
set variable delsert_ok = getvariable('delsert_ok')
  + (select 1 + count(*) from query(coalesce(getvariable('delsert_select'), 'select 0 limit 0')));
drop table delsert_readers

--- pair_columns
create or replace temp view delsert_columns as
  select coalesce(t.name, b.name) as name, '"' || replace(coalesce(t.name, b.name), '"', '""') || '"' as quoted,
         t.type as stored, b.type as brought, coalesce(t.cid, b.cid + 100000) as position
  from pragma_table_info({{target_text}}) as t
  full join pragma_table_info('temp.main.delsert_batch') as b on lower(b.name) = lower(t.name)

--- widen
-- A union has the wider of each two types.
create or replace temp table delsert_wider as from {{target}} where false union all by name from {{batch}} where false

--- plan_columns
set variable delsert_evolved = (
  select string_agg(if(wanted = stored, quoted, 'cast(' || if(stored is null, 'null', quoted) || ' as ' || wanted
    || ') as ' || quoted), ', ' order by position)
  from (select c.*, {{wanted}} as wanted from delsert_columns as c {{wider}})
  having bool_or(wanted is distinct from stored) and {{when}})

--- constrained
select {{shown}} || ' has indexes, constraints or defaults,'
  || ' so alter its columns yourself or use --full-refresh' as message
  from delsert_extras where getvariable('delsert_evolved') is not null
    and not regexp_matches(name, '^(the|its) comment| COLLATE ') limit 1

--- evolve
-- Columns change by building the table again, which a decoy stands in for when none has to.
set variable delsert_path = current_setting('search_path');
set search_path = if(getvariable('delsert_evolved') is null, {{decoy_path}}, {{schema_path}});
create or replace table {{identifier}} as
  from query(coalesce('select ' || getvariable('delsert_evolved') || ' from '
    || {{target_text}}, 'select 0 limit 0'));
set search_path = getvariable('delsert_path')

--- keep_values
-- No value may change on its way into another type.
set variable delsert_select = (
  select string_agg(format(
    'select {3} as name from {0} where try_cast(try_cast({1} as {4}) as {2}) is distinct from {1} group by all',
    {{relation}}, quoted, {{own}}, '''' || replace(name, '''', '''''') || '''', {{other}}), ' union all ')
  from delsert_columns as c {{wider}} where {{own}} <> {{other}})

--- unselected
select {{shown}} || ' does not fit its model: '
  || string_agg(name || ' is no longer selected', ', ' order by position)
  || ' (on_schema_change is ignore); alter the table, or use --full-refresh' as message
from delsert_columns where brought is null having count(*) > 0

--- changed_values
select {{shown}} || ': a value of ' || name || ' would be changed by its type;'
  || ' alter the column, cast it, or use --full-refresh' as message
  from query(coalesce(getvariable('delsert_select'), 'select null as name limit 0')) limit 1

--- conform
-- The batch in the stored types, without collations.
set variable delsert_loaded = (select 'select '
  || string_agg(case when stored = 'VARCHAR' then 'decode(encode(' || quoted || '::varchar))'
    when stored <> brought then quoted || '::' || stored else quoted end || ' as ' || quoted, ', ' order by position)
  || ' from temp.delsert_batch' from delsert_columns where {{loaded}})

--- restage
create or replace temp table delsert_batch as from query(getvariable('delsert_loaded'))

--- list_columns
set variable delsert_names = (select list(name order by position)
  from delsert_columns where {{loaded}});
drop view delsert_columns;
create or replace temp view delsert_load as from query(getvariable('delsert_loaded'))

--- keyless_rows
select {{shown}} || ': a stored row has no key, and the batch would replace it by another;'
  || ' set meta.delsert.null_keys to match or distinct' as message
where exists (from delsert_load where {{keyless}}) and exists (
  select encode(columns(getvariable('delsert_names'))::varchar)
  from {{target}} as DBT_INTERNAL_DEST where {{keyless}}{{narrowed}}
  except all select encode(columns(getvariable('delsert_names'))::varchar) from delsert_load where {{keyless}})

--- delete
with batch_keys as (select {{keys}} from delsert_load)
  delete from {{target}} as DBT_INTERNAL_DEST where exists (from batch_keys where {{matching}}){{narrowed}}

--- delete_by_one
delete from {{target}} as DBT_INTERNAL_DEST
  where {{key}} in (select {{key}} from delsert_load){{narrowed}}

--- exactly_in
(typeof({{key}}) <> 'VARCHAR' or encode({{key}}::varchar) in (select encode({{key}}::varchar) from delsert_load))

--- delete_null
delete from {{target}} as DBT_INTERNAL_DEST where {{key}} is null
  and exists (from delsert_load where {{key}} is null){{narrowed}}

--- find_new
set variable delsert_updated = (select list(name) from unnest(getvariable('delsert_names')) as names (name)
  where {{updated}});
create temp table delsert_new as select * from delsert_load as DBT_INTERNAL_SOURCE
  where not exists (from {{target}} as DBT_INTERNAL_DEST where {{matching}})

--- merge_source
(select columns(getvariable('delsert_updated')) from delsert_load) as DBT_INTERNAL_SOURCE
  on {{matching}}

--- merge
merge into {{target}} as DBT_INTERNAL_DEST using {{source}} when matched then update by name

--- changed
(select string_agg(if(t.name is null, 'true',
  format(if(t.type = 'VARCHAR', 'encode(t."{0}") is distinct from encode(s."{0}")',
    't."{0}" is distinct from s."{0}"'), replace(b.name, '"', '""'))), ' or ')
  from ({{checked}}) as b left join pragma_table_info({{target_text}}) as t on lower(t.name) = lower(b.name))

--- window
set variable delsert_batches = generate_series(
  date_trunc('{{period}}', {{start}})::timestamp, {{end}} - interval 1 microsecond, interval 1 {{period}})

--- each_batch
(select string_agg('(from (' || {{text}} || chr(10) || ') where ' || {{kept}} || ')', ' union all by name ')
  from (select unnest(getvariable('delsert_batches')) as batch_start),
    (select batch_start + interval 1 {{period}} as batch_end))

--- between
format('{0} >= cast_to_type(''{1}+00'', {0}) and {0} < cast_to_type(''{2}+00'', {0})', {{column}}, {{start}}, {{end}})

--- delete_window
delete from {{target}}{{alias}}
  where {{when}} and {{column}} >= cast_to_type(getvariable('delsert_batches')[1] || '+00', {{column}})
  and {{column}} < cast_to_type((getvariable('delsert_batches')[-1] + interval 1 {{period}})
    || '+00', {{column}}){{narrowed}}
